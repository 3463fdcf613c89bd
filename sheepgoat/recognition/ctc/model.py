"""A Transformers CTC model in two parts: a front end whose output is kept, and the encoder that scores it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch
import transformers
from safetensors import SafetensorError
from torch import Tensor, nn
from torch.nn.utils import parametrize

from sheepgoat.errors import SheepgoatError
from sheepgoat.recognition.ctc import convolutions, kernels
from sheepgoat.recognition.ctc.checkpoint import Checkpoint
from sheepgoat.recognition.ctc.piece import SAMPLE_RATE, ScoredPiece
from sheepgoat.recognition.ctc.vocabulary import Vocabulary

DEVICES = ("cpu", "cuda")
GPU_BATCH_PIECES = 8
# Shorter audio gives a front end too few frames, so silence is added.
_FEWEST_SAMPLES = 800
# Encoders whose mask hides padding from every layer.
_MASKED = ("wav2vec2", "hubert", "wavlm", "unispeech", "unispeech-sat", "parakeet_ctc")


class CtcModel:
    """A loaded checkpoint, in float32; `Checkpoint.load` makes one. Not thread-safe.

    The *front end* is the convolutions over the waveform, or the filterbank of a model that has none. `network` is
    the Transformers model, and `batch_pieces` the most pieces that it scores at once.
    """

    def __init__(self, checkpoint: Checkpoint, device: str | None = None) -> None:
        self.checkpoint, self.device = checkpoint, choose_device(device)
        network, self._extractor, tokenizer = _read(checkpoint)
        for module in filter(parametrize.is_parametrized, list(network.modules())):  # or each call would normalise anew
            parametrize.remove_parametrizations(module, "weight")
        self.network = network.to(self.device).eval().requires_grad_(False)
        config = network.config
        self.vocabulary = Vocabulary.of_tokenizer(tokenizer, config.vocab_size, config.pad_token_id)
        self._convolutions = getattr(network.base_model, "feature_extractor", None)
        if self._convolutions is not None:
            self._convolutions.forward = partial(_unless_convolved, self._convolutions)
        onednn = kernels.has_onednn(self.device)
        if onednn:
            kernels.use_onednn(network)
        self._blockwise = onednn and convolutions.is_supported(config)
        unmasked = getattr(config, "add_adapter", False) or getattr(config, "conv_pos_batch_norm", False)
        batches = self.device.type == "cuda" and config.model_type in _MASKED and not unmasked
        self.batch_pieces = GPU_BATCH_PIECES if batches else 1

    def first_pass(self, audio: Sequence[np.ndarray]) -> list[ScoredPiece]:
        """Score pieces of speech, and keep the front end's output.

        Parameters
        ----------
        audio
            Float32 `(samples,)` at 16 kHz, each of at most about 30 seconds.

        Returns
        -------
        list of ScoredPiece
        """
        features = [self.features(samples) for samples in audio]
        return list(map(ScoredPiece, audio, features, self.scores(features)))

    def inputs(self, samples: np.ndarray) -> Tensor:
        """What the network takes: normalised samples `(samples,)`, or a filterbank `(steps, dims)`."""
        samples = np.pad(samples, (0, max(_FEWEST_SAMPLES - len(samples), 0)))
        batch = self._extractor(samples, sampling_rate=SAMPLE_RATE, return_tensors="pt", return_attention_mask=True)
        return batch[self.network.main_input_name][0, : int(batch["attention_mask"].sum())].to(self.device)

    @torch.no_grad()
    def features(self, samples: np.ndarray) -> np.ndarray:
        """The front end's output `(steps, dims)` for `(samples,)`."""
        found = self.inputs(samples)
        if self._blockwise:
            found = convolutions.convolve(self._convolutions, self.network.config, found)
        elif self._convolutions is not None:
            found = self._convolutions(found[None])[0].T
        return found.contiguous().cpu().numpy()

    @torch.no_grad()
    def scores(self, features: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Log probabilities `(frames, tokens)` for each of the front end's outputs `(steps, dims)`."""
        order = sorted(range(len(features)), key=lambda index: len(features[index]))
        found: dict[int, np.ndarray] = {}
        for start in range(0, len(order), self.batch_pieces):
            chosen = order[start : start + self.batch_pieces]
            batch = [self.tensor(features[index]) for index in chosen]
            logits = self._padded_logits(batch) if len(batch) > 1 else [self.logits(batch[0])]
            found |= {index: one.log_softmax(dim=1).cpu().numpy() for index, one in zip(chosen, logits, strict=True)}
        return [found[index] for index in range(len(features))]

    def logits(self, values: Tensor, parameters: Mapping[str, Tensor] | None = None) -> Tensor:
        """Logits `(frames, tokens)` of `features` or of `inputs`, with `parameters` in place of the model's own."""
        if not parameters:
            return self.network(values[None]).logits[0]
        return torch.func.functional_call(self.network, dict(parameters), values[None], tie_weights=False).logits[0]

    def tensor(self, values: np.ndarray) -> Tensor:
        """A copy of `values` on the model's device."""
        return torch.tensor(values, device=self.device)

    def is_front_end(self, name: str) -> bool:
        """Whether changing the parameter `name` changes `features`."""
        return ".feature_extractor." in name

    def _padded_logits(self, batch: list[Tensor]) -> list[Tensor]:
        steps = frames = torch.tensor([len(one) for one in batch], device=self.device)
        if self._convolutions is None:
            frames = self.network._get_subsampling_output_length(steps)
        else:  # the network expects a mask over samples
            width, hop = convolutions.span(self.network.config)
            steps = (steps - 1) * hop + width
        mask = torch.arange(int(steps.max()), device=self.device) < steps[:, None]
        logits = self.network(nn.utils.rnn.pad_sequence(batch, batch_first=True), attention_mask=mask.long()).logits
        return [one[:count] for one, count in zip(logits, frames.tolist(), strict=True)]


def _unless_convolved(front_end: nn.Module, values: Tensor) -> Tensor:
    """Lets the network take the front end's kept output `(batch, steps, dims)` as well as `(batch, samples)`."""
    return values.transpose(1, 2) if values.ndim == 3 else type(front_end).forward(front_end, values)


def choose_device(name: str | None) -> torch.device:
    if name is not None and name not in DEVICES:
        raise SheepgoatError(f"unknown device {name!r}; choose from {', '.join(DEVICES)}")
    if name == "cuda" and not torch.cuda.is_available():
        raise SheepgoatError("PyTorch finds no GPU here: use --device cpu")
    return torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))


def _read(checkpoint: Checkpoint) -> tuple[Any, Any, Any]:
    """The network, its feature extractor and its tokenizer."""
    folder = str(checkpoint.folder)
    local: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
    try:
        with _quiet():
            network, report = transformers.AutoModelForCTC.from_pretrained(
                folder, use_safetensors=True, dtype=torch.float32, output_loading_info=True, **local
            )
            # Transformers fills these with random numbers. The mask's embedding serves only in pre-training.
            if missing := sorted(name for name in report["missing_keys"] if "masked_spec_embed" not in name):
                raise ValueError(f"it has no weights for {missing[0]}; was it fine-tuned for recognition?")
            extractor = transformers.AutoFeatureExtractor.from_pretrained(folder, **local)
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **local)
    except (OSError, ValueError, TypeError, KeyError, RuntimeError, SafetensorError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise SheepgoatError(f"{checkpoint.name}: cannot be loaded as a CTC model: {reason}") from error
    if extractor.sampling_rate != SAMPLE_RATE:
        raise SheepgoatError(f"{checkpoint.name}: takes {extractor.sampling_rate} Hz audio; only 16 kHz is supported")
    return network, extractor, tokenizer


@contextmanager
def _quiet() -> Iterator[None]:
    logging = transformers.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()

import subprocess
import sys

SLOW_IMPORT = """
import sys, time
from sheepgoat.features import librosa_loading

def slow(name):
    if "." in name:
        print(time.monotonic())
        time.sleep(0.3)
        print(time.monotonic())

librosa_loading.import_module = slow
print(flush=True)
sys.stdin.readline()
librosa_loading.load_librosa()
"""


def test_two_processes_never_import_at_once(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([sys.executable, "-c", SLOW_IMPORT], **pipes) for _ in range(2)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        print(file=process.stdin, flush=True)
    earlier, later = sorted(list(map(float, process.communicate()[0].split())) for process in processes)
    assert earlier[-1] <= later[0]

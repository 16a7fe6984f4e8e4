"""The package as a guest in a process: threads, signals, fork, exit, and NumPy's own BLAS."""
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import threadpoolctl

import svdimg

NOISE = np.random.default_rng(1).random((700, 700), np.float32)


def test_calls_may_run_at_once(photo):
    def work(rank):
        return svdimg.compress(photo, rank=rank), svdimg.svd(photo[..., 0], rank)[1].tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(1, 13))) == list(map(work, range(1, 13)))


def test_python_and_its_blas_go_on_during_a_call():
    """With this interval, only a call that gives up the lock lets another thread run."""
    product, pools = NOISE[:200] @ NOISE, threadpoolctl.threadpool_info()
    worker = threading.Thread(target=svdimg.svd, args=(np.tile(NOISE, (2, 2)), 500))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)
    try:
        worker.start()
        assert worker.is_alive()
    finally:
        sys.setswitchinterval(interval)
    while worker.is_alive():
        assert threadpoolctl.threadpool_info() == pools
        assert np.array_equal(NOISE[:200] @ NOISE, product)


def test_importing_leaves_the_process_as_it_was(fresh_python):
    assert fresh_python("""
        import os, numpy, threadpoolctl, PIL.Image
        def state():
            return (threadpoolctl.threadpool_info(), len(os.listdir("/proc/self/task")),
                    os.popen("env").read(), numpy.float32(1e-40) * numpy.float32(0.5))
        numpy.eye(300) @ numpy.eye(300)
        state()
        before = state()
        import svdimg
        svdimg.svd(numpy.eye(300), rank=5)
        print(state() == before)
        """) == ["True"]


def test_ctrl_c_stops_a_call(fresh_python):
    """The work itself must end too, and not go on for its billions of samples."""
    assert fresh_python("""
        import os, signal, threading, numpy, svdimg
        signal.signal(signal.SIGINT, signal.default_int_handler)
        band = numpy.random.default_rng(1).integers(0, 256, (256, 256), numpy.uint8)
        endless = numpy.broadcast_to(band, (60000, 256, 256))
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            while True:
                svdimg.compress(endless, frame_axis=0, psnr=50)
        except KeyboardInterrupt:
            for thread in threading.enumerate()[1:]:
                thread.join()
            print(svdimg.spectrum([[3, 0], [0, 5]]).round().astype(int).tolist())
        """) == ["[5,", "3]"]


def test_fork_and_exit_while_another_thread_is_in_a_call(fresh_python):
    assert fresh_python("""
        import os, sys, threading, time, numpy, svdimg
        a = numpy.random.default_rng(1).random((500, 500))
        def for_ever():
            while True:
                svdimg.svd(a, rank=200)
        wanted = svdimg.svd(a, rank=3)[1]
        threading.Thread(target=for_ever, daemon=True).start()
        for _ in range(3):
            time.sleep(0.02)
            if not os.fork():
                sys.exit(not numpy.array_equal(svdimg.svd(a, rank=3)[1], wanted))
            print(os.wait()[1], flush=True)
        """) == ["0"] * 3


def test_only_numpy_is_needed(fresh_python):
    assert fresh_python("""
        import sys
        sys.modules.update(PIL=None, numcodecs=None, zarr=None, dask=None)
        import svdimg
        print(svdimg.decompress(svdimg.compress([[7]], lossless=True)).item())
        """) == ["7"]

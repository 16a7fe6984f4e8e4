"""Calling the C module so that Ctrl-C is heard at once."""
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")

# Work on fewer numbers is over in a moment, and a thread would add much to it.
FEW_NUMBERS = 1 << 17


def interruptibly(numbers: int, call: Callable[[bytearray], Result]) -> Result:
    """Some of LAPACK's steps are long and can't be stopped, so the main thread only waits. If it is
    interrupted it sets the call's one byte, and the call ends by itself when it next can."""
    stop = bytearray(1)
    if numbers < FEW_NUMBERS or threading.current_thread() is not threading.main_thread():
        return call(stop)
    outcome: Future[Result] = Future()

    def work() -> None:
        try:
            outcome.set_result(call(stop))
        except Exception as error:
            outcome.set_exception(error)

    try:
        threading.Thread(target=work, name="svdimg", daemon=True).start()
        return outcome.result()
    finally:
        stop[0] = 1

"""The process in which the user's Python runs: one call at a time, as lines of JSON (src/workers/protocol.ts)."""

import importlib
import importlib.util
import inspect
import io
import json
import os
import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import lru_cache, reduce
from itertools import islice

REPLY_MARK = "\x1eevalatch "
STREAM_KEY = "evalatch:stream"
MOST_PIECES = 1_000_000


@lru_cache(maxsize=None)
def load(file):
    folder, name = os.path.dirname(file), os.path.splitext(os.path.basename(file))[0]
    sys.path[:0] = [folder, os.getcwd()]
    # A file inside a package is imported under its full name, so that its relative imports work.
    package = []
    while os.path.exists(os.path.join(folder, "__init__.py")):
        folder, part = os.path.split(folder)
        package.insert(0, part)
    if package:
        sys.path.insert(0, folder)
        return importlib.import_module(".".join([*package, name]))
    spec = importlib.util.spec_from_file_location(name, file)
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(name, module)
    spec.loader.exec_module(module)
    return module


@lru_cache(maxsize=None)
def event_loop():
    """One loop for all calls: async clients that an app keeps are bound to it."""
    import asyncio

    return asyncio.new_event_loop()


def run_program(file, args):
    """Runs a file as the command line would, and returns what it printed."""
    sys.argv = [file, *args]
    if os.path.dirname(file) not in sys.path:
        sys.path.insert(0, os.path.dirname(file))
    with redirect_stdout(io.StringIO()) as printed:
        try:
            runpy.run_path(file, run_name="__main__")
        except SystemExit as end:
            if end.code:
                raise
    return printed.getvalue().strip()


def invoke(call):
    if call["name"] == "__main__":
        return run_program(call["file"], call["args"])
    function = reduce(getattr, call["name"].split("."), load(call["file"]))
    parameters = inspect.signature(function).parameters.values()
    takes_all = any(parameter.kind == parameter.VAR_POSITIONAL for parameter in parameters)
    count = sum(parameter.kind <= parameter.POSITIONAL_OR_KEYWORD for parameter in parameters)
    result = function(*(call["args"] if takes_all else call["args"][:count]))
    if inspect.isawaitable(result):
        result = event_loop().run_until_complete(result)
    if call.get("role") == "hook":
        return {"result": next(value for value in (result, *call["args"]) if isinstance(value, dict))}
    return result


def plain(value):
    """What JSON lacks, at any depth. None for what holds no data, so that its repr is never taken for an answer."""
    if inspect.isawaitable(value):
        return event_loop().run_until_complete(value)
    if hasattr(value, "add_done_callback"):
        return value.result()
    if isinstance(value, Iterator) and not (isinstance(value, io.IOBase) and (value.closed or not value.readable())):
        return stream_of(list(islice(value, MOST_PIECES + 1)))
    if hasattr(value, "__aiter__"):
        return stream_of(event_loop().run_until_complete(drain(value)))
    if inspect.isroutine(value) or inspect.isclass(value) or hasattr(value, "__enter__") or hasattr(value, "__aenter__"):
        return None
    if isinstance(value, (bytes, bytearray)):
        return value.decode(errors="replace")
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=str)
    for method in ("model_dump", "tolist"):
        if hasattr(value, method):
            return getattr(value, method)()
    if getattr(value, "__dict__", None):
        return vars(value)
    return None if " at 0x" in str(value) else str(value)


async def drain(stream):
    pieces = []
    async for piece in stream:
        pieces.append(piece)
        if len(pieces) > MOST_PIECES:
            break
    return pieces


def stream_of(pieces):
    if len(pieces) > MOST_PIECES:
        raise ValueError("it returned a stream that does not end")
    # A character may be split between two pieces.
    if pieces and all(isinstance(piece, bytes) for piece in pieces):
        pieces = [b"".join(pieces).decode()]
    return {STREAM_KEY: [piece for piece in pieces if piece is not None]}


def describe(error):
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(os.getcwd())]
    place = f"{os.path.relpath(frames[-1].filename)}:{frames[-1].lineno}: " if frames else ""
    return f"{place}{type(error).__name__}: {error}"


def main():
    # Keep the real streams for the protocol: the app prints to stderr and reads nothing.
    calls = os.fdopen(os.dup(0), encoding="utf-8")
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
    for line in calls:
        call = json.loads(line)
        try:
            reply = json.dumps({"id": call["id"], "value": invoke(call)}, default=plain, allow_nan=False)
        except (Exception, SystemExit) as error:
            reply = json.dumps({"id": call["id"], "error": describe(error)})
        print(REPLY_MARK + reply, file=replies, flush=True)


if __name__ == "__main__":
    main()

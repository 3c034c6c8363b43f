"""Loaded into every Python process of the base side, so that it neither imports nor reads the working tree's files."""

import builtins
import glob
import importlib.machinery
import importlib.util
import io
import json
import os
import sys

WORKING_TREE = os.environ["EVALATCH_WORKING_TREE"]
CHECKOUT = os.environ["EVALATCH_CHECKOUT"]
HERE = os.path.dirname(__file__)
real_open = io.open
with open(os.environ["EVALATCH_CHANGES"], encoding="utf-8") as changes:
    CHANGED = json.load(changes)["changed"]


def in_checkout(path):
    """The checkout's version of a path of the working tree. Environments that live there are shared."""
    real = os.path.realpath(path)
    shared = [os.path.realpath(prefix) + os.sep for prefix in (sys.prefix, sys.base_prefix)]
    is_shared = "site-packages" in real or any(real.startswith(it) and not WORKING_TREE.startswith(it) for it in shared)
    if is_shared or real.startswith(HERE) or not (real + os.sep).startswith(WORKING_TREE + os.sep):
        return path
    return CHECKOUT + real[len(WORKING_TREE) :]


def copied_packages():
    """Top-level names that "pip install ." copied from the working tree, with the folders to find them in instead."""
    folders = {}
    for entry in sys.path:
        for record in glob.glob(os.path.join(glob.escape(entry), "*.dist-info", "direct_url.json")):
            with open(record, encoding="utf-8") as file:
                origin = json.load(file)
            if "dir_info" not in origin or origin["dir_info"].get("editable"):
                continue
            from urllib.parse import urlparse
            from urllib.request import url2pathname

            source = url2pathname(urlparse(origin["url"]).path)
            if in_checkout(source) == source:
                continue
            with open(os.path.join(os.path.dirname(record), "RECORD"), encoding="utf-8") as file:
                names = {line.split(",")[0].split("/")[0].removesuffix(".py") for line in file}
            for name in filter(str.isidentifier, names):
                folders[name] = [os.path.join(in_checkout(source), layout) for layout in ("src", "")]
    return folders


def changes_by_name():
    """For each name of a file or folder that the change touches: its paths, each with the changed files in it."""
    names = {}
    for changed in CHANGED:
        parts = changed.split("/")
        for count, name in enumerate(parts, 1):
            names.setdefault(name, {}).setdefault(os.path.join(*parts[:count]), []).append(parts[count:])
    return names


def content(*parts):
    try:
        with real_open(os.path.join(*parts), "rb") as file:
            return file.read()
    except OSError:
        return None


def source_of_copy(installed, names=changes_by_name()):
    """The checkout's version of a module or a package's folder that equals head's, whichever installer copied it."""
    for path, changed in names.get(os.path.basename(installed), {}).items():
        source, own = os.path.join(WORKING_TREE, path), os.path.join(CHECKOUT, path)
        if not os.path.exists(own):
            continue
        # A package need not ship every file, and many have an empty __init__.py.
        shipped = [rest for rest in changed if content(installed, *rest) is not None]
        agrees = all(content(installed, *rest) == content(source, *rest) for rest in shipped)
        others = [[os.path.basename(it)] for it in glob.glob(os.path.join(glob.escape(source), "*.py"))]
        if agrees and any(content(installed, *it) == (content(source, *it) or False) for it in shipped + others):
            return own


def own_version(spec):
    """Where the checkout has the module. Its own place, if both sides share it."""
    origin = in_checkout(spec.origin)
    if origin != spec.origin or origin.startswith(CHECKOUT + os.sep):
        return origin
    if not spec.submodule_search_locations:
        return source_of_copy(origin) or origin
    folder = source_of_copy(os.path.dirname(origin))
    return os.path.join(folder, os.path.basename(origin)) if folder else origin


class CheckoutFinder:
    """Asks the other finders, an editable install's among them, and moves what they find into the checkout."""

    copied = copied_packages()

    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name in cls.copied:
            return importlib.machinery.PathFinder.find_spec(name, cls.copied[name]) or cls.refuse(name)
        # Only those after this one: a finder that was put before it may ask the rest in the same way.
        finders = [finder for finder in sys.meta_path[sys.meta_path.index(cls) + 1 :] if hasattr(finder, "find_spec")]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        if not spec or not spec.has_location:
            return spec
        origin = own_version(spec)
        if origin == spec.origin:
            return spec
        if not os.path.exists(origin):
            cls.refuse(name)
        folders = spec.submodule_search_locations and [os.path.dirname(origin)]
        return importlib.util.spec_from_file_location(name, origin, submodule_search_locations=folders)

    @staticmethod
    def refuse(name):
        raise ModuleNotFoundError(f"No module named {name!r} in the base commit", name=name)


class CheckoutOpener:
    """Like the built-in open, an object and no function: a class that keeps it as an attribute must not bind it."""

    def __call__(self, file, mode="r", *rest, **options):
        path = os.fspath(file) if isinstance(file, os.PathLike) else file
        is_read = isinstance(path, str) and os.path.isabs(path) and "r" in mode and "+" not in mode
        return real_open(in_checkout(path) if is_read else file, mode, *rest, **options)


class InCheckout:
    """A function of a folder, which is given the checkout's."""

    def __init__(self, function):
        self.function = function

    def __call__(self, path=".", **options):
        name = os.fspath(path) if isinstance(path, os.PathLike) else path
        own = in_checkout(name) if isinstance(name, str) and os.path.isabs(name) else name
        return self.function(own if own != name and os.path.isdir(own) else path, **options)


# Python opens the program that it is started with by itself.
program = os.path.realpath(sys.argv[0])
if any(program == os.path.join(WORKING_TREE, *path.split("/")) for path in CHANGED):
    with open(os.environ["EVALATCH_ALARM"], "a", encoding="utf-8") as alarm:
        print(program, file=alarm)

builtins.open = io.open = CheckoutOpener()
os.chdir, os.listdir, os.scandir = map(InCheckout, (os.chdir, os.listdir, os.scandir))
sys.path[:] = [in_checkout(entry) for entry in sys.path if entry != HERE]
sys.meta_path.insert(0, CheckoutFinder)

# This file hides any other of its name.
hidden = importlib.machinery.PathFinder.find_spec("sitecustomize", sys.path)
if hidden:
    hidden.loader.exec_module(importlib.util.module_from_spec(hidden))

"""Loaded into every Python process of a side, so that what leads to the working tree's files leads to the side's own."""

import builtins
import glob
import importlib.machinery
import importlib.util
import io
import json
import os
import sys

HERE = os.path.dirname(__file__)
real_open = io.open
with open(os.environ["EVALATCH_GUARD"], encoding="utf-8") as settings:
    SIDE = json.load(settings)
CHECKOUT, WORKING_TREE, CHANGED = SIDE["checkout"], SIDE["workingTree"], SIDE["changed"]
# Environments that live in the working tree are shared. One that holds it, such as /usr, says nothing.
ENVIRONMENTS = [os.path.realpath(it) + os.sep for it in (sys.prefix, sys.base_prefix, *SIDE["environments"])]
UNMOVED = (HERE, CHECKOUT + os.sep, *(it for it in ENVIRONMENTS if not WORKING_TREE.startswith(it)))


def in_checkout(path):
    """The side's version of a path of the working tree, or of the copy that its packages were installed in."""
    real = os.path.realpath(path)
    origin = next((it for it in SIDE["origins"] if (real + os.sep).startswith(it + os.sep)), None)
    is_shared = "site-packages" in real or "node_modules" in real or real.startswith(UNMOVED)
    return path if is_shared or not origin else CHECKOUT + real[len(origin) :]


def copied_packages():
    """Top-level names that were installed as copies of the repository's, with the folders to find them in instead."""
    folders = {}
    for entry in sys.path:
        for info in glob.glob(os.path.join(glob.escape(entry), "*.dist-info")):
            origin = json.loads(content(info, "direct_url.json") or "{}")
            if origin.get("dir_info", {}).get("editable"):
                continue
            source = SIDE["projects"].get(os.path.basename(info).split("-")[0].lower().replace(".", "_"))
            is_certain = False
            if "dir_info" in origin:
                from urllib.parse import urlparse
                from urllib.request import url2pathname

                built = url2pathname(urlparse(origin["url"]).path)
                is_certain = in_checkout(built) != built
                source = in_checkout(built) if is_certain else source
            if not source:
                continue
            layouts = [os.path.join(source, layout) for layout in ("src", "")]
            record = (content(info, "RECORD") or b"").decode().splitlines()
            for name in {line.split(",")[0].split("/")[0].removesuffix(".py") for line in record}:
                if name.isidentifier() and (is_certain or importlib.machinery.PathFinder.find_spec(name, layouts)):
                    folders[name] = layouts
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
        if not spec and path is None and name in SIDE["spares"]:
            return importlib.machinery.PathFinder.find_spec(name, [SIDE["spares"][name]])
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
        raise ModuleNotFoundError(f"No module named {name!r} among this side's files", name=name)


def moved(value):
    path = os.fspath(value) if isinstance(value, os.PathLike) else value
    own = in_checkout(path) if isinstance(path, str) and os.path.isabs(path) else path
    return value if own == path else own


class InCheckout:
    """Like the built-in that it wraps, an object and no function: a class that keeps it must not bind it."""

    def __init__(self, function, paths=1):
        self.function, self.paths = function, paths

    def __call__(self, *values, **options):
        return self.function(*map(moved, values[: self.paths]), *values[self.paths :], **options)


def alarm(program):
    with open(os.environ["EVALATCH_ALARM"], "a", encoding="utf-8") as file:
        print(program, file=file)


# Python opens the program that it is started with by itself.
program = os.path.realpath(sys.argv[0])
if any(program == os.path.join(WORKING_TREE, *path.split("/")) for path in CHANGED):
    alarm(program)
if os.path.realpath(sys.prefix) in SIDE["foreign"] and os.path.basename(program) != "poetry":
    alarm(sys.executable)

builtins.open = io.open = InCheckout(io.open)
os.chdir, os.listdir, os.scandir, os.mkdir = map(InCheckout, (os.chdir, os.listdir, os.scandir, os.mkdir))
os.remove = InCheckout(os.remove)
os.rename, os.replace = InCheckout(os.rename, 2), InCheckout(os.replace, 2)
sys.path[:] = [in_checkout(entry) for entry in sys.path if entry != HERE]
sys.meta_path.insert(0, CheckoutFinder)

# This file hides any other of its name.
hidden = importlib.machinery.PathFinder.find_spec("sitecustomize", sys.path)
if hidden:
    hidden.loader.exec_module(importlib.util.module_from_spec(hidden))

"""Run with `python -c`. Its argument is a JSON file that holds the worker's modules and the kernel."""

import sys

# Else a json.py in the current folder would stand in for the library's.
if sys.path[0] == "":
    del sys.path[0]

import importlib.abc  # noqa: E402
import importlib.util  # noqa: E402
import json  # noqa: E402
from importlib.machinery import ModuleSpec  # noqa: E402
from types import ModuleType  # noqa: E402
from typing import Optional  # noqa: E402

with open(sys.argv[1], encoding="utf-8") as file:
    SETUP = json.load(file)


class Embedded(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name: str, path: object, target: object = None) -> Optional[ModuleSpec]:
        return importlib.util.spec_from_loader(name, self) if name in SETUP["modules"] else None

    def exec_module(self, module: ModuleType) -> None:
        exec(compile(SETUP["modules"][module.__name__], module.__name__, "exec"), module.__dict__)


sys.meta_path.insert(0, Embedded())
importlib.import_module("grite_serve").serve(SETUP)

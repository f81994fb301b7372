"""A kernel's file as a module."""

from __future__ import annotations

import ast
import linecache
import os
import sys
import types
from typing import Any

from grite_link import Fault, Trap

_MODULE = "grite_candidate"


class Kernel:
    """`source` stands for the file at `path`, whatever is on disk. Raises what Python's compiler does."""

    def __init__(self, name: str, path: str, source: str) -> None:
        self._name = name
        self._path = path
        self._folder = os.path.dirname(path)
        # Triton reads a function's text through linecache, which keeps an entry that has no time.
        linecache.cache[path] = (len(source), None, [line + "\n" for line in source.split("\n")], path)
        tree = ast.parse(source, path)
        self._code = compile(tree, path, "exec", dont_inherit=True)
        self.imports: set[str] = set()
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                self.imports.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and node.level == 0:
                self.imports.add(node.module.partition(".")[0])
        self._neighbours: list[str] = []
        self.run: Any = None

    def load(self) -> None:
        """Runs the file anew, and the modules beside it that it imports, which resets their state."""
        self.run = None
        for name in self._neighbours:
            sys.modules.pop(name, None)
        if self._folder not in sys.path:
            sys.path.insert(0, self._folder)
        sys.argv = [self._path]
        module = sys.modules[_MODULE] = types.ModuleType(_MODULE)
        module.__file__ = self._path
        before = set(sys.modules)
        try:
            exec(self._code, module.__dict__)
        finally:
            self._neighbours = [name for name in set(sys.modules) - before if self._is_neighbour(name)]
        if not callable(getattr(module, "run", None)):
            raise Trap(Fault.COMPILE_ERROR, f"{self._name}: error: the file defines no function run(inputs)")
        self.run = module.run

    def _is_neighbour(self, name: str) -> bool:
        top = os.path.join(self._folder, name.partition(".")[0])
        file = str(getattr(sys.modules[name], "__dict__", {}).get("__file__"))
        return file.endswith(".py") and (file == top + ".py" or file.startswith(top + os.sep))

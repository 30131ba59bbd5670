"""Change notification that needs no Qt."""

from collections.abc import Callable
from typing import Generic, ParamSpec

Arguments = ParamSpec("Arguments")


class Notice(Generic[Arguments]):
    def __init__(self) -> None:
        self._listeners: list[Callable[Arguments, object]] = []

    def connect(self, listener: Callable[Arguments, object]) -> None:
        self._listeners.append(listener)

    def disconnect(self, listener: Callable[Arguments, object]) -> None:
        self._listeners.remove(listener)

    def send(self, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> None:
        for listener in tuple(self._listeners):
            listener(*arguments, **keywords)

"""Parsing FEEL expressions and unary tests into trees. Nothing here or later calls `eval`."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NoReturn

from caseway.decisions.feel.functions import FUNCTIONS

KEYWORDS = frozenset(
    {"and", "or", "if", "then", "else", "in", "between", "true", "false", "null"}
    | {"for", "return", "some", "every", "satisfies", "instance", "function"}
)
RESERVED = KEYWORDS | frozenset(FUNCTIONS) | {"of", "item", "boolean", "list", "context", "range"}
"""Words that some engine would not take for a variable."""
SUBJECT = "?"
_DEEPEST = 40
_LONGEST = 20_000

_SPACE = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*", re.S)
_NUMBER = re.compile(r"(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{1,3})?")
_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"', re.S)
_WORD = re.compile(r"[^\W\d]\w*")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.S)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "'": "'", "\\": "\\"}
_COMPARISONS = ("<=", ">=", "!=", "<", ">", "=")


class NotRunnable(Exception):
    """Text that is not FEEL, or is beyond the part of it that Caseway runs."""


@dataclass(frozen=True, slots=True)
class Tree:
    """An operator with its operands, which are trees, or a literal's value or a name."""

    operator: str
    operands: tuple[Any, ...]


def parse_expression(text: str, names: Collection[str] = ()) -> Tree:
    """`names` are those in scope, which may hold spaces and signs."""
    parser = _Parser(text, names)
    return parser.finished(parser.expression())


def parse_tests(text: str, names: Collection[str] = ()) -> Tree:
    """A table's cell, as an expression about SUBJECT."""
    if text.strip() in ("", "-"):
        return Tree("literal", (True,))
    parser = _Parser(text, names)
    if re.fullmatch(r"\s*not\s*\(.*\)\s*", text, re.S):
        try:
            parser.take("not")
            parser.take("(")
            tests = parser.tests(Tree("name", (SUBJECT,)))
            parser.expect(")")
            return parser.finished(Tree("none of", (tests,)))
        except NotRunnable:
            parser = _Parser(text, names)
    return parser.finished(parser.tests(Tree("name", (SUBJECT,))))


def paths_in(tree: Any) -> list[str]:
    """The variables that a tree reads, with their fields, as in 'loan.amount'."""
    if not isinstance(tree, Tree) or tree.operator == "literal":
        return []
    if tree.operator == "name":
        return [tree.operands[0]] if tree.operands[0] != SUBJECT else []
    inner = [path for operand in tree.operands for path in paths_in(operand)]
    if tree.operator == "field" and tree.operands[0].operator in ("name", "field") and inner:
        return [f"{inner[0]}.{tree.operands[1]}"]
    return list(dict.fromkeys(inner))


def _mentions_subject(tree: Any) -> bool:
    if not isinstance(tree, Tree) or tree.operator == "literal":
        return False
    return tree == Tree("name", (SUBJECT,)) or any(map(_mentions_subject, tree.operands))


class _Parser:
    def __init__(self, text: str, names: Collection[str]) -> None:
        if len(text) > _LONGEST:
            raise NotRunnable(f"an expression is longer than {_LONGEST:,} characters")
        self.text, self.position, self.depth = text, 0, 0
        self.names = sorted({*filter(None, names), *FUNCTIONS}, key=len, reverse=True)
        self._skip(0)

    def _skip(self, length: int) -> None:
        space = _SPACE.match(self.text, self.position + length)
        assert space
        self.position = space.end()

    def fail(self, expected: str) -> NoReturn:
        rest = " ".join(self.text[self.position :].split())[:24]
        place = f"has '{rest}' where" if rest else "ends where"
        raise NotRunnable(f"'{' '.join(self.text.split())[:60]}' {place} {expected} is expected")

    def at(self, token: str) -> bool:
        end = self.position + len(token)
        cuts_a_word = token[-1].isalnum() and re.match(r"\w", self.text[end : end + 1])
        return self.text.startswith(token, self.position) and not cuts_a_word

    def take(self, *tokens: str) -> str | None:
        token = next(filter(self.at, tokens), None)
        if token:
            self._skip(len(token))
        return token

    def expect(self, *tokens: str) -> str:
        return self.take(*tokens) or self.fail(" or ".join(f"'{token}'" for token in tokens))

    def finished(self, tree: Tree) -> Tree:
        return tree if self.position == len(self.text) else self.fail("the end")

    def _deeper(self) -> None:
        self.depth += 1
        if self.depth > _DEEPEST * 4:
            raise NotRunnable("an expression is nested too deeply")

    def tests(self, subject: Tree) -> Tree:
        found = [self._test(subject)]
        while self.take(","):
            found.append(self._test(subject))
        return Tree("or", tuple(found))

    def _test(self, subject: Tree) -> Tree:
        if sign := self.take(*_COMPARISONS):
            return Tree(sign, (subject, self._sum()))
        if interval := self._interval(subject):
            return interval
        value = self.expression() if subject.operands == (SUBJECT,) else self._sum()
        return value if _mentions_subject(value) else Tree("among", (subject, value))

    def _interval(self, subject: Tree) -> Tree | None:
        start = self.position
        if ".." in self.text[start:] and (opening := self.take("[", "(", "]")):
            try:
                low = self._sum()
            except NotRunnable:
                low = None
            if low and self.take(".."):
                high, closing = self._sum(), self.expect("]", ")", "[")
                above = Tree(">=" if opening == "[" else ">", (subject, low))
                return Tree("and", (above, Tree("<=" if closing == "]" else "<", (subject, high))))
        self.position = start
        return None

    def expression(self) -> Tree:
        depth = self.depth
        self.depth += 3
        self._deeper()
        if self.take("if"):
            condition = self.expression()
            self.expect("then")
            then = self.expression()
            self.expect("else")
            tree = Tree("if", (condition, then, self.expression()))
        else:
            tree = self._joined("or", lambda: self._joined("and", self._comparison))
        self.depth = depth
        return tree

    def _joined(self, word: str, operand: Any) -> Tree:
        operands = [operand()]
        while self.take(word):
            operands.append(operand())
        return Tree(word, tuple(operands)) if len(operands) > 1 else operands[0]

    def _comparison(self) -> Tree:
        left = self._sum()
        if sign := self.take(*_COMPARISONS):
            return Tree(sign, (left, self._sum()))
        if self.take("between"):
            low = self._sum()
            self.expect("and")
            return Tree("and", (Tree(">=", (left, low)), Tree("<=", (left, self._sum()))))
        if not self.take("in"):
            return left
        if interval := self._interval(left):
            return interval
        if not self.take("("):
            return self._test(left)
        tests = self.tests(left)
        self.expect(")")
        return tests

    def _chain(self, signs: tuple[str, ...], operand: Any) -> Tree:
        tree, depth = operand(), self.depth
        while sign := self.take(*signs):
            self._deeper()
            tree = Tree(sign, (tree, operand()))
        self.depth = depth
        return tree

    def _sum(self) -> Tree:
        return self._chain(("+", "-"), lambda: self._chain(("*", "/"), self._power))

    def _power(self) -> Tree:
        return self._chain(("**",), self._signed)

    def _signed(self) -> Tree:
        negative = False
        while self.take("-"):
            negative = not negative
        tree = self._primary()
        while not self.at("..") and self.take("."):
            self._deeper()
            tree = Tree("field", (tree, self._name()))
        return Tree("negative", (tree,)) if negative else tree

    def _primary(self) -> Tree:
        if found := _NUMBER.match(self.text, self.position):
            self._skip(len(found[0]))
            return Tree("literal", (Decimal(found[0]),))
        if found := _STRING.match(self.text, self.position):
            self._skip(len(found[0]))
            return Tree("literal", (_ESCAPE.sub(_unescaped, found[1]),))
        if self.take("("):
            inner = self.expression()
            self.expect(")")
            return inner
        if self.take("["):
            return Tree("list", self._listed("]"))
        if self.take(SUBJECT):
            return Tree("name", (SUBJECT,))
        if self.take("@"):
            return Tree("call", ("@", self._primary()))
        known = any(self.at(name) for name in self.names)
        if not known and (word := self.take("true", "false", "null")):
            return Tree("literal", ({"true": True, "false": False}.get(word),))
        name = self._name()
        if not self.take("("):
            return Tree("name", (name,))
        if name not in FUNCTIONS:
            raise NotRunnable(f"it calls the function '{name}'")
        return Tree("call", (name, *self._listed(")")))

    def _listed(self, closing: str) -> tuple[Tree, ...]:
        members: list[Tree] = []
        while not self.take(closing):
            if members:
                self.expect(",")
            members.append(self.expression())
        return tuple(members)

    def _name(self) -> str:
        """The longer of a name in scope and a run of plain words."""
        end = scan = self.position
        while (word := _WORD.match(self.text, scan)) and word[0] not in KEYWORDS:
            end = scan = word.end()
            scan += len(self.text[scan:]) - len(self.text[scan:].lstrip(" "))
        name = max(self.text[self.position : end], next(filter(self.at, self.names), ""), key=len)
        if not name:
            self.fail("a value")
        self._skip(len(name))
        return name


def _unescaped(match: re.Match[str]) -> str:
    code = match[1]
    return chr(int(code[1:], 16)) if len(code) == 5 else _ESCAPED.get(code, match[0])

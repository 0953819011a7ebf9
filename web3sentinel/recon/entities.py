"""What the app stores, and the modules that work on it."""

import posixpath
import re
from collections.abc import Iterator

from web3sentinel.recon.code import FUNCTIONS, Code
from web3sentinel.recon.items import Item
from web3sentinel.recon.project import Project
from web3sentinel.recon.repo import Repo
from web3sentinel.recon.resolve import CLASSES, elements, key_of, package_of, resolve, returned
from web3sentinel.recon.scopes import WHOLE_MODULE, exports
from web3sentinel.recon.values import text_of

_PRISMA_MODEL = re.compile(r"^[ \t]*model\s+(\w+)\s*\{(.*?)(?:^[ \t]*\}|\Z)", re.MULTILINE | re.DOTALL)
_SQL_NOISE = re.compile(r"--[^\n]*|/\*.*?(?:\*/|\Z)|'[^']*'", re.DOTALL)
_SQL_NAME = r"(?:[\w\"`\[\]]+\.)?[\"`\[]?(\w+)[\"`\]]?"
_SQL_CHANGE = re.compile(
    rf"\bcreate\s+(?:unlogged\s+|virtual\s+)?table\s+(?:if\s+not\s+exists\s+)?{_SQL_NAME}"
    r"|\bdrop\s+table\s+(?:if\s+exists\s+)?([^;]+)"
    rf"|\b(?:alter|rename)\s+table\s+(?:if\s+exists\s+)?(?:only\s+)?{_SQL_NAME}"
    rf"\s+(?:rename\s+)?to\s+{_SQL_NAME}",
    re.IGNORECASE,
)
_SQL_UNDO_FILE = re.compile(r"(?:^|[/._-])(?:undo|down|rollback|revert)[/.]|(?:^|/)U\d[\d._]*__")
_SQL_UNDO_PART = re.compile(r"^--\s*(?:migrate:|\+goose |\+migrate )?down\b", re.IGNORECASE | re.MULTILINE)
_SERVICE = re.compile(r"(?:^|/)services?/|[\w.-][sS]ervice\.\w+$")


def entities(project: Project) -> Iterator[Item]:
    models = [*_prisma(project.repo), *_drizzle(project), *_other_orms(project)]
    yield from models
    known = {_plain(model.name) for model in models}
    tables = [*_sql(project.repo), *([] if models else _tables_in_scripts(project))]
    yield from (table for table in tables if _plain(table.name) not in known)


def services(project: Project) -> Iterator[Item]:
    for file in filter(_SERVICE.search, project.sources):
        names = [
            found for name, code in exports(project.module(file)).items() for found in _offered(name, code)
        ]
        if names:
            path = posixpath.splitext(file)[0].removesuffix("/index")
            yield Item("services", posixpath.basename(path), file, 1, ", ".join(dict.fromkeys(names)))


def _offered(name: str, code: Code) -> list[str]:
    """The functions behind an export, if they are written in the same file."""
    value = resolve(code)
    if value.type == "new_expression" and value.callee:
        value = resolve(value.callee)
    if value.file != code.file:
        return []
    if value.type in CLASSES:
        methods = [entry for entry in value.inside("body") if entry.type in FUNCTIONS]
        names = [entry.word("name") for entry in methods if not entry.text.startswith(("private", "#"))]
        return [name for name in names if name != "constructor"]
    if value.type == "object":
        return [key_of(e) for e in value.children if resolve(e.field("value") or e).type in FUNCTIONS]
    own_name = value.word("name") or "default" if name in ("default", WHOLE_MODULE) else name
    return [own_name] if value.type in FUNCTIONS else []


def _prisma(repo: Repo) -> Iterator[Item]:
    for file in repo.ending(".prisma"):
        text = repo.text(file)
        for model in _PRISMA_MODEL.finditer(text):
            fields = re.findall(r"^[ \t]*(\w+)[ \t]+\w", model[2], re.MULTILINE)
            yield Item("entities", model[1], file, text.count("\n", 0, model.start()) + 1, ", ".join(fields))


def _drizzle(project: Project) -> Iterator[Item]:
    if not project.uses(re.compile("drizzle-orm|ponder")):
        return
    for call in project.find(rb"able\s*\(", "call_expression"):
        arguments = call.arguments
        if len(arguments) < 2 or not package_of(call).startswith(("drizzle-orm", "ponder")):
            continue
        if name := text_of(arguments[0]):
            shapes = elements(next(iter(returned(arguments[1])), arguments[1]))
            columns = [
                key_of(entry) for shape in shapes if shape.type == "object" for entry in shape.children
            ]
            yield call.item("entities", name, ", ".join(columns))


def _other_orms(project: Project) -> Iterator[Item]:
    if "mongoose" in project.repo.dependencies:
        for call in project.find(rb"model\s*[(<]", "call_expression"):
            is_model = call.called == "model" and len(call.arguments) > 1 and package_of(call) == "mongoose"
            if is_model and (name := text_of(call.arguments[0])):
                yield call.item("entities", name)
    for owner in project.find(rb"@Entity\(", "class_declaration", "export_statement"):
        owner = owner.field("declaration") or owner
        fields = [
            entry.word("name") for entry in owner.inside("body") if entry.type.endswith("field_definition")
        ]
        yield owner.item("entities", owner.word("name"), ", ".join(fields))


def _sql(repo: Repo) -> Iterator[Item]:
    """The tables that are left once every migration has run forward."""
    tables: dict[str, Item] = {}
    for file in sorted(repo.ending(".sql"), key=_in_number_order):
        if _SQL_UNDO_FILE.search(file) or _is_generated(repo, file):
            continue
        text = _SQL_UNDO_PART.split(repo.text(file))[0]
        text = _SQL_NOISE.sub(lambda noise: " " + "\n" * noise[0].count("\n"), text)
        for change in _SQL_CHANGE.finditer(text):
            created, dropped, old, new = change.groups()
            for name in [old] if old else re.findall(rf"(?:^|,)\s*{_SQL_NAME}", dropped or ""):
                tables.pop(name.lower(), None)
            if name := created or new:
                tables[name.lower()] = Item("entities", name, file, text.count("\n", 0, change.start()) + 1)
    yield from tables.values()


def _tables_in_scripts(project: Project) -> Iterator[Item]:
    for fragment in (
        f for word in (b"CREATE TABLE", b"create table") for f in project.find(word, "string_fragment")
    ):
        for change in _SQL_CHANGE.finditer(text := fragment.text):
            if change[1] and re.match(r"\s*\(", text[change.end() :]):
                yield Item(
                    "entities", change[1], fragment.file, fragment.line + text.count("\n", 0, change.start())
                )
    for call in project.find(rb"\.createTable\(", "call_expression"):  # Knex, Kysely and Sequelize
        if call.arguments and (name := text_of(call.arguments[0])):
            yield call.item("entities", name)


def _plain(name: str) -> str:
    return name.lower().replace("_", "").removesuffix("s")


def _is_generated(repo: Repo, file: str) -> bool:
    """Prisma's and Drizzle's migrations repeat their schemas, with join tables that nobody wrote."""
    folder, name = posixpath.split(file)
    if name == "migration.sql":
        return bool(repo.ending(".prisma")) or f"{folder}/snapshot.json" in repo.listed
    return f"{folder}/meta/_journal.json" in repo.listed


def _in_number_order(file: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), file)

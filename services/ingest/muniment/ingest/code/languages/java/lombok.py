"""The members that Lombok writes for a class. One that stands for a field has its key, so its calls lead there."""

import re
from collections.abc import Sequence
from functools import cached_property

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Definition, Form, Parameter
from muniment.ingest.code.expressions import Expression
from muniment.ingest.code.reading.nodes import child_of_type, children_of_type, field_text, parts, text_of
from muniment.ingest.code.reading.recorder import Recorder

_LOGGERS = frozenset({"Slf4j", "XSlf4j", "Log", "Log4j", "Log4j2", "CommonsLog", "JBossLog", "Flogger"})
_BOOLEAN_PREFIX = re.compile(r"^is(?=[A-Z])")

Annotations = dict[str, dict[str, str]]
"""The options of each annotation. One that is written without a name is under `value`."""


class Lombok:
    def __init__(self, recorder: Recorder, owner: Definition, node: Node, definitions: Sequence[Definition]) -> None:
        """The recorder is in the body of the class, which has been read and gave these definitions."""
        self._recorder = recorder
        self._owner = owner
        self._annotations = _annotations_of(node)
        self._instance = ex.Typed(ex.Defined(owner.key))
        self._members = [each for each in definitions if each.owner == owner.key]
        self._written = {(each.owner, each.name, len(each.parameters or ())) for each in definitions if each.is_method}
        body = node.child_by_field_name("body")
        self._nodes = [*parts(body), *parts(child_of_type(body, "enum_body_declarations"))]
        self._fields = {each.name: each for each in self._members if each.form is Form.VARIABLE}

    def add_members(self) -> None:
        for node in self._nodes:
            for declarator in node.children_by_field_name("declarator"):
                if field := self._fields.get(field_text(declarator, "name")):
                    self._add_accessors(field, node)
        fields = [Parameter(name, field.value) for name, field in self._fields.items()]
        self._add_builder(self._annotations, fields, self._instance)
        methods = [each for each in self._members if each.is_method and each.key.startswith("fn:")]
        nodes = (each for each in self._nodes if each.type.endswith(("method_declaration", "constructor_declaration")))
        for method, node in zip(methods, nodes, strict=False):
            self._add_builder(_annotations_of(node), method.parameters or (), method.value or self._instance)
        for options in self._annotations.values():
            if name := options.get("staticName") or options.get("staticConstructor"):
                self._recorder.declare(name, Form.FUNCTION, self._instance)
        if not _LOGGERS.isdisjoint(self._annotations):
            self._recorder.declare("log", Form.VARIABLE, ex.FOREIGN)

    def _add_accessors(self, field: Definition, node: Node) -> None:
        own = _annotations_of(node)
        is_static = child_of_type(child_of_type(node, "modifiers"), "static") is not None
        annotations = own if is_static else self._annotations | own
        style = annotations.get("Accessors", {})
        is_fluent, is_boolean = style.get("fluent") == "true", field_text(node, "type") == "boolean"
        stem = _capitalized(_BOOLEAN_PREFIX.sub("", field.name) if is_boolean else field.name)
        parameters = (Parameter(field.name, field.value),)
        if _asks_for(annotations, "Getter", "Data", "Value"):
            getter = field.name if is_fluent else f"{'is' if is_boolean else 'get'}{stem}"
            self._add_method(self._owner, getter, (), field.value, field)
        if _asks_for(annotations, "Setter", "Data"):
            result = self._instance if style.get("chain", style.get("fluent")) == "true" else None
            self._add_method(self._owner, field.name if is_fluent else f"set{stem}", parameters, result, field)
        if _asks_for(annotations, "With"):
            self._add_method(self._owner, f"with{stem}", parameters, self._instance, field)
        if "Delegate" in own:
            self._owner.bases += (field.value,)

    def _add_builder(self, annotations: Annotations, parameters: Sequence[Parameter], built: Expression) -> None:
        options = annotations.get("Builder", annotations.get("SuperBuilder"))
        if options is None:
            return
        builder = self._builder_class(options.get("builderClassName") or f"{ex.last_name(built)}Builder")
        if "SuperBuilder" in annotations:
            bases = (base.type for base in self._owner.bases[:1] if isinstance(base, ex.Typed))
            builder.bases += tuple(ex.Typed(ex.Attribute(base, f"{ex.last_name(base)}Builder")) for base in bases)
        this, prefix = ex.Self(builder.key), options.get("setterPrefix", "")
        for parameter in parameters:
            field = self._fields.get(parameter.name)
            for name in (parameter.name, *self._singular_names(parameter.name)):
                self._add_method(builder, prefix + _capitalized(name) if prefix else name, None, this, field)
        self._add_method(builder, options.get("buildMethodName", "build"), (), built)
        made = ex.Typed(ex.Defined(builder.key))
        self._add_method(self._owner, options.get("builderMethodName", "builder"), (), made)
        if options.get("toBuilder") == "true":
            self._add_method(self._owner, "toBuilder", (), made)

    def _builder_class(self, name: str) -> Definition:
        """The class may be written in part by hand."""
        if written := next((each for each in self._members if each.name == name and each.form is Form.TYPE), None):
            return written
        key = self._recorder.table.unique_key("", self._recorder.scope.context.prefix + name)
        return self._recorder.declare(name, Form.TYPE, key=key)

    def _singular_names(self, name: str) -> list[str]:
        """For `@Singular List<Box> boxes`, the methods that add one and that clear all. Only one spelling is called."""
        if (options := self._singular.get(name)) is None:
            return []
        spellings = {options.get("value", name[:-1]), name[:-2], re.sub("ies$", "y", name), name.removesuffix("ren")}
        return [*sorted(spellings - {name}), f"clear{_capitalized(name)}"]

    @cached_property
    def _singular(self) -> dict[str, dict[str, str]]:
        return {
            field_text(declarator, "name"): annotations["Singular"]
            for node in self._nodes
            if "Singular" in (annotations := _annotations_of(node))
            for declarator in node.children_by_field_name("declarator")
        }

    def _add_method(
        self,
        owner: Definition,
        name: str,
        parameters: tuple[Parameter, ...] | None,
        result: Expression,
        field: Definition | None = None,
    ) -> None:
        """Lombok leaves a method alone that is written by hand. Parameters that are not given count as one."""
        if (owner.key, name, 1 if parameters is None else len(parameters)) not in self._written:
            key = field.key if field else ""
            self._recorder.definitions.append(Definition(name, Form.FUNCTION, key, owner.key, result, parameters))


def _annotations_of(node: Node) -> Annotations:
    found: Annotations = {}
    for annotation in children_of_type(child_of_type(node, "modifiers"), "annotation", "marker_annotation"):
        found[field_text(annotation, "name").rpartition(".")[2]] = {
            field_text(option, "key") or "value": (field_text(option, "value") or text_of(option)).strip('"')
            for option in parts(annotation.child_by_field_name("arguments"))
        }
    return found


def _asks_for(annotations: Annotations, specific: str, *general: str) -> bool:
    if specific in annotations:
        return not annotations[specific].get("value", "").endswith("NONE")
    # Spring's `@Value("...")` is another annotation.
    return any(name in annotations and "value" not in annotations[name] for name in general)


def _capitalized(name: str) -> str:
    return name[:1].upper() + name[1:]

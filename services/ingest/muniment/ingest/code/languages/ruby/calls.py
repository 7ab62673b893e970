"""Ruby's calls, and what the core library's methods pass to their blocks and give back."""

from tree_sitter import Node

from muniment.ingest.code import expressions as ex
from muniment.ingest.code.definitions import Use
from muniment.ingest.code.expressions import Expression, builtin
from muniment.ingest.code.languages.ruby.values import METHOD, SELF, STRING, ValueReader
from muniment.ingest.code.reading.nodes import field_text, first_part, parts, text_of


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_GIVES_ITEM = _words("first last find detect sample min max min_by max_by pop shift")
_GIVES_ITEMS = _words("select reject filter sort sort_by reverse uniq compact to_a take drop")
_YIELDS_ITEM = _GIVES_ITEM | _GIVES_ITEMS | _words("each map flat_map filter_map each_with_index any? all? none? sum")
_YIELDS_ITEM |= _words("each_with_object group_by count partition reverse_each collect find_each select! reject! map!")
_GIVES_ITSELF = _words("dup clone freeze tap presence itself")
_GIVES_STRING = _words("to_s to_sym to_i inspect")
_SENDS = _words("send public_send __send__ try")
_KERNEL = _words("raise fail puts print warn format sprintf require loop lambda proc sleep system exit block_given?")


class CallReader(ValueReader):
    spreads = ("splat_argument", "hash_splat_argument", "forward_argument")

    def label_of(self, argument: Node, value: Expression) -> str:
        return field_text(argument, "key").strip(":\"'") if argument.type == "pair" else ""

    def on_call(self, node: Node) -> Expression:
        method = node.child_by_field_name("method")
        if method is None:
            return self.visit_children(node)
        return self.send(node, node.child_by_field_name("receiver"), method)

    def on_super(self, node: Node) -> Expression:
        return self.send(node, None, node)

    def send(self, node: Node, receiver_node: Node | None, method: Node) -> Expression:
        name, arguments = text_of(method), parts(node.child_by_field_name("arguments"))
        receiver = self._receiver(receiver_node, name) if receiver_node else self.lookup(SELF)
        if arguments and arguments[0].type == "simple_symbol" and (name in _SENDS or name == "method"):
            target = self.member(receiver, text_of(arguments[0])[1:], is_bare=receiver_node is None)
            if name == "method":
                self.use(Use.FUNCTION, target, method)
                return None
            return self._call(target, method, arguments[1:], node, None)
        if name == "class" and not arguments:
            return receiver and ex.TypeOf(receiver)
        if name == "new":
            return self._call(receiver, method, arguments, node, None)
        callee = self.member(receiver, name, is_bare=receiver_node is None)
        if receiver_node is None or not receiver or isinstance(receiver, ex.Name | ex.Self):
            return self._call(callee, method, arguments, node, None)
        item = receiver if name in ("tap", "then") else ex.Element(receiver) if name in _YIELDS_ITEM else None
        result = self._call(callee, method, arguments, node, item)
        return _core_result(name, receiver, result)

    def _receiver(self, node: Node, name: str) -> Expression:
        # Making an instance is a call of the class, which says more than a reference to it.
        receiver = self.constant(node) if name == "new" else self.visit(node)
        return self.share(receiver) if isinstance(receiver, ex.Call | ex.Element) else receiver

    def member(self, receiver: Expression, name: str, *, is_bare: bool) -> Expression:
        if not is_bare:
            return ex.Attribute(receiver, name)
        if name == "super":
            return self.local(METHOD)
        if isinstance(local := self.scope.get(name), ex.Defined) and local.key.startswith("fn:"):
            return local
        if not receiver:
            return ex.Name(name)
        # A mixin or a base class may call what only the classes that build on it define.
        holder = self.find_definition(self.scope.context.self_key)
        is_open_ended = holder and name not in _KERNEL and (holder.key.startswith("module:") or not holder.bases)
        return ex.Name(name, (receiver, None) if is_open_ended else (receiver,))

    def _call(
        self, callee: Expression, method: Node, arguments: list[Node], node: Node, item: Expression
    ) -> Expression:
        for argument in arguments:
            symbol = first_part(argument) if argument.type == "block_argument" else None
            if symbol and symbol.type == "simple_symbol":
                self.record_call(ex.Call(ex.Attribute(item, text_of(symbol)[1:])), symbol)
            else:
                self.visit(argument)
        self.read_block(node.child_by_field_name("block"), item)
        if self.shapes:
            self.record_shape(callee, method, [each for each in arguments if each.type != "block_argument"])
        result = self.record_call(ex.Call(callee), method)
        return ex.NOTHING if text_of(method) in ("raise", "fail") else result


def _core_result(name: str, receiver: Expression, result: Expression) -> Expression:
    """What a method gives that every object or every list has."""
    if name in _GIVES_ITSELF:
        return receiver
    if name in _GIVES_STRING:
        return STRING
    match receiver:
        case ex.Typed(ex.Builtin("Array"), (item,)) if name in _GIVES_ITEM:
            return item
        case ex.Typed(ex.Builtin("Array")) if name in _GIVES_ITEMS:
            return receiver
    return builtin("Array", None) if name in ("map", "flat_map", "filter_map") else result

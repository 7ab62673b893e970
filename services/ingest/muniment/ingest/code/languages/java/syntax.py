"""The part that each type of node plays where Java is quoted."""

from muniment.ingest.code.reading.quoting import syntax_of

SYNTAX = syntax_of(
    string="string_literal",
    word="decimal_integer_literal",
    operation="binary_expression",
    list="element_value_array_initializer array_initializer",
    item="element_value_pair",
    wrapper="parenthesized_expression",
    name="identifier this class_literal method_reference",
    attribute="field_access",
    call="method_invocation object_creation_expression",
    arguments="argument_list annotation_argument_list",
    function="lambda_expression method_declaration constructor_declaration",
    decorator="annotation marker_annotation",
    ignored="type_arguments class_body",
)

"""The part that each type of node plays where PHP is quoted."""

from muniment.ingest.code.reading.quoting import syntax_of

SYNTAX = syntax_of(
    string="string encapsed_string",
    word="integer",
    operation="binary_expression",
    list="array_creation_expression",
    item="argument array_element_initializer simple_parameter",
    wrapper="parenthesized_expression",
    name="variable_name class_constant_access_expression",
    attribute="member_access_expression",
    index="subscript_expression",
    call="function_call_expression member_call_expression nullsafe_member_call_expression "
    "scoped_call_expression object_creation_expression",
    arguments="arguments",
    function="anonymous_function arrow_function method_declaration function_definition",
    decorator="attribute",
)

import pytest

from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, read, symbols, uncertain_calls

SCHEMA = """
    -- Who pays.
    CREATE TABLE IF NOT EXISTS public."Customers" (id int PRIMARY KEY);
    CREATE TABLE orders (customer int REFERENCES customers (id));
    CREATE FUNCTION total(id int) RETURNS int RETURN 1;
"""


@pytest.mark.parametrize(
    "routine",
    [
        "CREATE OR REPLACE FUNCTION bill() RETURNS void AS $fn$ BEGIN\n"
        "IF x THEN PERFORM total(1); END IF; CREATE TEMP TABLE t (a int);\nUPDATE orders SET a = 1; END $fn$;",
        "DELIMITER $$\nCREATE DEFINER=`a`@`b` PROCEDURE `bill`() BEGIN IF x THEN SET a = 'it\\'s'; END IF;\n"
        "SELECT CASE WHEN 1 THEN total(1) END FROM `orders`; END$$\nDELIMITER ;",
        "CREATE PROC [dbo].[bill] @a int AS\nSET NOCOUNT ON; EXEC dbo.total 1;\nDELETE FROM [Orders]\nGO",
        "CREATE PROCEDURE bill IS n NUMBER;\nBEGIN n := total(1);\nINSERT INTO orders (a) VALUES (n); END;\n/",
        "CREATE TRIGGER bill AFTER INSERT ON orders\nFOR EACH ROW\nEXECUTE FUNCTION total();",
    ],
)
def test_a_routine_is_read_to_its_end_in_each_dialect(routine):
    files = {"schema.sql": SCHEMA, "bill.sql": f"{routine}\nSELECT * FROM customers;"}
    assert calls(files) == ["bill.sql:bill -> schema.sql:total"]
    assert edges(files, Predicate.REFERENCES)[:2] == [
        "bill.sql -> schema.sql:Customers",
        "bill.sql:bill -> schema.sql:orders",
    ]
    assert read("bill.sql", files["bill.sql"])[1].problems == []


def test_symbols_have_kinds_signatures_and_docs():
    found = symbols("a.sql", SCHEMA)
    assert list(found) == ["table:Customers", "table:orders", "fn:total"]
    assert (found["table:Customers"].start, found["table:Customers"].doc) == (2, "Who pays.")


def test_a_view_refers_to_its_tables_but_not_to_words_in_text_or_to_its_own_names():
    view = """
        CREATE MATERIALIZED VIEW recent AS WITH orders AS (SELECT 'FROM total' /* JOIN total(1) */)
        SELECT * FROM orders o, customers c;
    """
    files = {"schema.sql": SCHEMA, "view.sql": view}
    assert edges(files, Predicate.REFERENCES)[1:] == ["view.sql:recent -> schema.sql:Customers"]
    assert calls(files) == []


def test_schemas_keep_names_apart():
    files = {
        "a.sql": "CREATE TABLE audit.log (a int); CREATE TABLE app.log (a int); CREATE TABLE app.users (a int);",
        "b.sql": "CREATE VIEW audit.v AS SELECT 1 FROM log JOIN users; CREATE TABLE old () INHERITS (app.log);",
    }
    assert edges(files, Predicate.REFERENCES) == [
        "b.sql:audit.v -> a.sql:app.users",
        "b.sql:audit.v -> a.sql:audit.log",
    ]
    assert edges(files, Predicate.INHERITS) == ["b.sql:old -> a.sql:app.log"]


def test_the_routines_of_a_package_are_symbols():
    text = """
        CREATE PACKAGE BODY pay AS
          FUNCTION fee RETURN NUMBER IS BEGIN RETURN 1; END;
          PROCEDURE run IS BEGIN x := fee(); END;
        END pay;
        /
        BEGIN pay.run; END;
    """
    assert calls({"a.pkb": text}) == ["a.pkb -> a.pkb:pay.run", "a.pkb:pay.run -> a.pkb:pay.fee"]


def test_a_half_written_statement_ends_where_the_next_begins():
    text = "CREATE TABLE a (id int,\nCREATE TABLE b (id int);"
    assert [(each.name, each.end) for each in symbols("a.sql", text).values()] == [("a", 1), ("b", 2)]
    assert read("a.sql", text)[1].problems == ["syntax error near line 1"]


def test_a_routine_that_migrations_define_again_is_an_uncertain_target():
    files = {f"00{n}.sql": "CREATE OR REPLACE FUNCTION f() RETURNS int RETURN 1;" for n in range(4)}
    found = uncertain_calls({**files, "use.sql": "SELECT F();"})
    assert found == ["use.sql -> 001.sql:f", "use.sql -> 002.sql:f", "use.sql -> 003.sql:f"]


def test_the_number_of_arguments_chooses_among_overloads():
    text = """
        create function fill(cells int[], note text default 'a, b', out total numeric(8, 2)) as $$ select 1 $$;
        create function fill() returns int as $$ select 1 $$;
        create view one as select fill(array[1, 2, 3, 4] /* no, note */);
        create view none as select fill();
        drop function if exists fill();
    """
    assert calls({"a.sql": text}) == ["a.sql:none -> a.sql:fill@2", "a.sql:one -> a.sql:fill"]


def test_a_trigger_calls_its_function_whatever_it_passes():
    text = """
        create function note() returns trigger as $$ select 1 $$;
        create trigger noted after insert on cells for each row execute procedure note('cells');
    """
    assert calls({"a.sql": text}) == ["a.sql:noted -> a.sql:note"]

import pytest

from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, read, symbols

QUEUE = """
    ---@class Queue
    local Queue = {}
    Queue.__index = Queue
    --- Makes one.
    function Queue.new(size) return setmetatable({}, Queue) end
    function Queue:push() end
    local function hidden() end
    return Queue
"""


@pytest.mark.parametrize(
    "code",
    [
        "local Q = require('jobs.queue')\nfunction go() Q.new():push() end",
        "local new = require 'jobs.queue'.new\nfunction go() local q = new(); q:push() end",
        "function go() local ok, Q = pcall(require, 'jobs.queue'); pcall(Q.push) end",
        "---@param all Queue[]\nfunction go(all) for _, q in ipairs(all) do q:push() end end",
        "local Sub = setmetatable({}, {__index = require 'jobs.queue'})\nfunction Sub:x() end\n"
        "function go() Sub:push() end",
    ],
)
def test_a_receiver_is_typed(code):
    files = {"lua/jobs/queue/init.lua": QUEUE, "main.lua": code}
    assert "main.lua:go -> lua/jobs/queue/init.lua:Queue.push" in calls(files)


def test_locals_stay_in_their_file_and_globals_do_not():
    files = {
        "queue.lua": QUEUE,
        "g.lua": "function shared() end",
        "a.lua": "shared(); hidden(); require'queue'.hidden()",
    }
    assert calls(files) == ["a.lua -> g.lua:shared"]


def test_a_module_may_be_a_table_that_is_written_out_or_a_function():
    files = {
        "t.lua": "local later\nlocal function a() later() end\nlater = function() end\nreturn { go = a }",
        "f.lua": "return function() end",
        "a.lua": "require('t').go(); require('f')()",
    }
    assert calls(files) == ["a.lua -> f.lua:default", "a.lua -> t.lua:a", "t.lua:a -> t.lua:later"]


def test_tables_gain_methods_when_they_are_nested_or_in_other_files():
    files = {
        "api.lua": "Api = { Client = {} }\nlocal Client = Api.Client\nfunction Client:get() self:send() end\n"
        "function Client:send() end",
        "more.lua": "function Api.start() Api.Client:get() end",
        "a.lua": "Api.start()",
    }
    assert calls(files) == [
        "a.lua -> more.lua:Api.start",
        "api.lua:Api.Client.get -> api.lua:Api.Client.send",
        "more.lua:Api.start -> api.lua:Api.Client.get",
    ]


def test_a_function_that_is_added_to_a_standard_table_is_found_but_a_replaced_one_is_not():
    files = {
        "shim.lua": "function table.insert() end\nfunction table.has() end",
        "a.lua": "table.insert(); table.has()",
    }
    assert calls(files) == ["a.lua -> shim.lua:table.has"]


def test_a_class_library_gives_inheritance():
    text = "local Base = {}\nfunction Base:run() end\nlocal Job = Base:extend()\nfunction Job:run() end"
    assert edges({"a.lua": text}, Predicate.OVERRIDES) == ["a.lua:Job.run -> a.lua:Base.run"]


def test_symbols_and_tests_are_recognised():
    found = symbols("queue.lua", QUEUE)
    assert list(found) == ["table:Queue", "fn:Queue.new", "fn:Queue.push", "fn:hidden"]
    assert (found["fn:Queue.new"].signature, found["fn:Queue.new"].doc) == ("function Queue.new(size)", "Makes one.")
    spec = symbols("a.lua", "describe('queue', function() it('grows', function() end) end)")
    assert [each.name for each in spec.values() if each.is_test] == ["queue > grows"]


def test_a_half_written_file_loses_only_the_broken_part():
    text = "function a() end\nfunction b() local x = = 1 end\nfunction c() a() end"
    assert calls({"a.lua": text}) == ["a.lua:c -> a.lua:a"]
    assert read("a.lua", text)[1].problems == ["syntax error near line 2"]

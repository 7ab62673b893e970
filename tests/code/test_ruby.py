import pytest

from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, read, symbols, uncertain_calls

HIVE = """
    module Hive
      class Frame
        attr_accessor :cells
        def self.build = new
        def weigh; end
        alias heft weigh
        def self.weigh; end
      end
    end
"""


@pytest.mark.parametrize(
    "body",
    [
        "def go; Frame.new.weigh; end",
        "def go; ::Hive::Frame.build.heft; end",
        "def initialize; @frame = Frame.new; end\ndef go; @frame.weigh; end",
        "def frame; @frame ||= Frame.new; end\ndef go; frame.weigh; end",
        "def go; [Frame.new].each { |frame| frame.weigh }; end",
        "def go; [Frame.new].map(&:weigh); end",
        "def go(it); return unless it.is_a?(Frame); it.weigh; end",
        "def go(it); case it when Frame then it.send(:weigh) end; end",
        "# @param one [Frame, nil]\ndef go(one); one.weigh; end",
        "belongs_to :frame\ndef go; frame.weigh; end",
        "has_many :frames\ndef go; frames.each(&:weigh); end",
    ],
)
def test_a_receiver_is_typed(body):
    files = {"hive.rb": HIVE, "keeper.rb": f"module Hive\nclass Keeper\n{body}\nend\nend"}
    assert "keeper.rb:Hive.Keeper.go -> hive.rb:Hive.Frame.weigh" in calls(files)


def test_a_class_and_its_instances_have_their_own_methods():
    files = {"hive.rb": HIVE, "a.rb": "Hive::Frame.weigh"}
    assert calls(files)[0] == "a.rb -> hive.rb:Hive.Frame.weigh@2"


def test_a_constant_is_matched_by_its_whole_path_and_a_local_is_no_call():
    files = {"hive.rb": HIVE, "a.rb": "def smoke; end\ndef go; Other::Frame.build; Frame.build; smoke = 1; smoke; end"}
    assert [call for call in calls(files) + uncertain_calls(files) if call.startswith("a.rb")] == []


def test_a_class_may_be_reopened_or_lie_in_a_namespace_that_nothing_defines():
    files = {
        "hive.rb": HIVE,
        "more.rb": "class Hive::Frame\ndef lift = weigh\nend\nclass Admin::Desk\ndef self.open; end\nend",
        "a.rb": "Hive::Frame.build.lift\nAdmin::Desk.open",
    }
    assert {"a.rb -> more.rb:Hive.Frame.lift", "a.rb -> more.rb:Admin.Desk.open"} < set(calls(files))
    assert "more.rb:Hive.Frame.lift -> hive.rb:Hive.Frame.weigh" in calls(files)


def test_mixins_and_bases_are_searched_in_order():
    text = """
        module Loud
          def buzz = super
          module ClassMethods
            def swarm; end
          end
        end
        module Counted; def count_all; end; end
        module Tools; module_function; def smoke; end; end
        class Insect; def buzz; end; def rest; end; end
        class Bee < Insect
          include Loud
          extend Counted
          def rest; super; buzz; self.class.count_all; Bee.swarm; Tools.smoke; end
        end
    """
    targets = [call.rpartition(":")[2] for call in calls({"a.rb": text})]
    assert targets == ["Counted.count_all", "Insect.rest", "Loud.ClassMethods.swarm", "Loud.buzz", "Tools.smoke"]
    assert edges({"a.rb": text}, Predicate.OVERRIDES) == ["a.rb:Bee.rest -> a.rb:Insect.rest"]


def test_an_untyped_receiver_is_guessed_from_the_name_of_its_attribute():
    text = "class Site; def load; end; end\nclass Page; def load; end; end\ndef go(job) = job.page.site.load"
    assert uncertain_calls({"a.rb": text}) == ["a.rb:go -> a.rb:Site.load"]


def test_symbols_are_made_by_assignments_and_macros_too():
    text = """
        # One cell.
        Cell = Struct.new(:size) do
          def capped?(now = true) = now
        end
        class Desk < Base
          LIMIT = 3
          before_action :check
          def check; end
        end
    """
    found = symbols("a.rb", text)
    assert " ".join(found) == "class:Cell property:Cell.size fn:Cell.capped? class:Desk const:Desk.LIMIT fn:Desk.check"
    assert (found["class:Cell"].doc, found["fn:Cell.capped?"].signature) == ("One cell.", "def capped?(now = true)")
    assert edges({"a.rb": text}, Predicate.REFERENCES) == ["a.rb:Desk -> a.rb:Desk.check"]


def test_specs_are_tests_that_share_what_their_suite_sets_up():
    spec = """
        require "hive"
        RSpec.describe Hive::Frame do
          before { @old = described_class.new }
          it("weighs") { frame.weigh; @old.cells = 1 }
          let(:frame) { described_class.build }
        end
    """
    files = {"lib/hive.rb": HIVE, "spec/a.rb": spec}
    assert [each.name for each in symbols("a.rb", spec).values() if each.is_test] == ["Hive::Frame > weighs"]
    assert [call.rpartition(".")[2] for call in calls(files) if "weighs" in call] == ["cells", "weigh"]
    assert edges(files, Predicate.IMPORTS) == ["spec/a.rb -> lib/hive.rb"]


def test_a_half_written_file_loses_only_the_broken_part():
    text = "def a; end\ndef b\n  x = [1, , 2]\nend\ndef c; a; end"
    assert calls({"a.rb": text}) == ["a.rb:c -> a.rb:a"]
    assert read("a.rb", text)[1].problems == ["syntax error near line 3"]


def test_a_method_of_one_object_is_not_a_function_of_the_top_level():
    files = {
        "config.rb": "class << App.settings\n  def name; end\nend\ndef LOG.title; end",
        "user.rb": "class User < Record\n  def greet\n    name + title\n  end\nend",
    }
    assert calls(files) == []


@pytest.mark.parametrize(
    ("setup", "call", "target"),
    [
        ("class Visa; prepend A; end", "Visa.new.fee", "A.fee"),
        ("class Visa; prepend A; prepend B; end", "Visa.new.fee", "B.fee"),
        ("class Visa; prepend A, B; end", "Visa.new.fee", "A.fee"),
        ("class Visa; prepend A; include B; end", "Visa.new.fee", "A.fee"),
        ("class Visa; prepend A; end; class Gold < Visa; end", "Gold.new.fee", "A.fee"),
        ("class Visa; prepend A; end; class Gold < Visa; def fee; end; end", "Gold.new.fee", "Gold.fee"),
        ("class Visa; prepend A; end", "Visa.fee", "Visa.fee@2"),
        ("Visa.prepend(A)", "Visa.new.fee", "A.fee"),
        ("Visa.send(:prepend, A)", "Visa.new.fee", "A.fee"),
        ("Visa.singleton_class.prepend(A)", "Visa.fee", "A.fee"),
        ("class Visa; class << self; prepend A; end; end", "Visa.fee", "A.fee"),
        ("class Visa; class << self; prepend A; end; end", "Visa.new.fee", "Visa.fee"),
    ],
)
def test_a_prepended_module_comes_before_the_class(setup, call, target):
    files = {
        "modules.rb": "module A; def fee; end; end\nmodule B; def fee; end; end",
        "a.rb": "class Visa; def fee; end; def self.fee; end; end",
        "setup.rb": setup,
        "use.rb": call,
    }
    assert [each.rpartition(":")[2] for each in calls(files) if "fee" in each] == [target]


def test_super_does_not_go_back_to_a_prepended_module():
    text = "module A; def fee; end; end; class Pass; def fee; end; end\n"
    text += "class Visa < Pass; prepend A; def fee; super; end; end"
    assert calls({"a.rb": text}) == ["a.rb:Visa.fee -> a.rb:Pass.fee"]

from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, read, symbols


def test_a_packages_functions_reach_its_files_its_tests_and_its_users():
    files = {
        "cards/DESCRIPTION": "Package: cards\nVersion: 1.0",
        "cards/R/deal.R": "deal <- function(n) n %>% shuffle %+% 1",
        "cards/R/util.R": "shuffle = \\(x) x\n`%+%` <- function(a, b) a",
        "cards/tests/testthat/test-deal.R": "test_that('it deals', { deal <- deal(1); deal(2) })",
        "play.R": "cards::deal(1); other::shuffle(); shuffle()",
        "report/run.R": "library(cards)\nshuffle(1)",
    }
    assert calls(files) == [
        "cards/R/deal.R:deal -> cards/R/util.R:%+%",
        "cards/R/deal.R:deal -> cards/R/util.R:shuffle",
        "cards/tests/testthat/test-deal.R:it deals -> cards/R/deal.R:deal",
        "play.R -> cards/R/deal.R:deal",
        "report/run.R -> cards/R/util.R:shuffle",
    ]


def test_a_sourced_file_is_seen_and_a_parameter_hides_its_names():
    files = {
        "lib/a.R": "tidy <- function() 1",
        "run.R": "source(file.path('lib', 'a.R'))\ntidy()\nf <- \\(tidy) tidy()",
    }
    assert calls(files) == ["run.R -> lib/a.R:tidy"]
    assert edges(files, Predicate.IMPORTS) == ["run.R -> lib/a.R"]


def test_a_method_overrides_its_generic():
    text = """
        as.hand <- function(x) UseMethod("as.hand")
        as.hand.data.frame <- function(x) x
        as <- function(x) x
        setGeneric("area", function(x) standardGeneric("area"))
        setMethod("area", signature("Card"), function(x) 1)
    """
    assert edges({"a.R": text}, Predicate.OVERRIDES) == [
        "a.R:area.Card -> a.R:area",
        "a.R:as.hand.data.frame -> a.R:as.hand",
    ]


def test_r6_classes_have_methods_fields_and_bases():
    text = """
        Deck <- R6::R6Class("Deck", public = list(draw = function() private$cut()), private = list(cut = function() 1))
        Shoe <- R6Class("Shoe", inherit = Deck, public = list(
          spare = NULL,
          initialize = function() self$spare <- Deck$new(),
          draw = function() super$draw(),
          swap = function() self$spare$draw()
        ))
    """
    assert calls({"a.R": text}) == [
        "a.R:Deck.draw -> a.R:Deck.cut",
        "a.R:Shoe.draw -> a.R:Deck.draw",
        "a.R:Shoe.initialize -> a.R:Deck",
        "a.R:Shoe.swap -> a.R:Deck.draw",
    ]


def test_symbols_have_signatures_and_roxygen_docs():
    deal = symbols("a.R", "#' Deals cards.\ndeal <- function(n = 5) {\n  n\n}")["fn:deal"]
    assert (deal.start, deal.end, deal.signature, deal.doc) == (2, 4, "deal <- function(n = 5)", "Deals cards.")


def test_a_half_written_file_loses_only_the_broken_part():
    text = "a <- function() 1\nb <- function() {\n  if (x) {\n  a\n}\nd <- function() a()"
    assert calls({"a.R": text}) == ["a.R:d -> a.R:a"]
    assert read("a.R", text)[1].problems


def test_a_variable_of_one_test_file_hides_nothing_from_another():
    files = {
        "R/hive.R": "hive <- function() 1",
        "tests/testthat/helper-bees.R": "bee <- function() 2",
        "tests/testthat/test-a.R": "hive <- 3",
        "tests/testthat/test-b.R": "hive()\nbee()",
    }
    assert calls(files) == [
        "tests/testthat/test-b.R -> R/hive.R:hive",
        "tests/testthat/test-b.R -> tests/testthat/helper-bees.R:bee",
    ]

"""Ruby, and the Ruby in ERB templates."""

from muniment.ingest.code.catalog import Format

FORMATS = (
    Format(
        "ruby",
        (".rb", ".rake", ".gemspec", ".ru", ".jbuilder"),
        ("Rakefile", "Gemfile", "Guardfile", "Vagrantfile", "Podfile", "Fastfile"),
        test_paths=r"(^|/)spec/|_(spec|test)\.rb$|(^|/)test_[^/]*\.rb$|(^|/)features/.*\.rb$",
        interpreters=("ruby",),
    ),
    Format("erb", (".erb",), is_template=True),
)

"""Fields and functions that are joined to their users only by a name."""

from tests.support.calls import calls
from tests.support.wiring import entry_points, references, runs


def test_fields_of_settings_read_variables_and_keys():
    files = {
        "compose.yaml": "services:\n  web:\n    environment:\n      SHOP_SIZE: 1\n      SIZE: 2\n",
        "conf.py": 'class S(BaseSettings):\n    model_config = SettingsConfigDict(env_prefix="shop_")\n    size: int',
        "application.properties": "shop.max-size=3\n",
        "P.java": '@ConfigurationProperties("shop") class P { int maxSize; }',
    }
    assert references(files) == [
        "P.java:P.maxSize -> application.properties:shop.max-size",
        "conf.py:S.size -> compose.yaml:web.SHOP_SIZE",
    ]


def test_django_names_fields_in_strings():
    models = """
        from django.db import models
        class Lamp(models.Model):
            watts = models.IntegerField()
        class Form:
            class Meta:
                model = Lamp
                fields = ["watts"]
        def brightest(): return Lamp.objects.order_by("-watts")
    """
    users = [each for each in references({"m.py": models}) if each.endswith("Lamp.watts")]
    assert users == ["m.py:Form.Meta.fields -> m.py:Lamp.watts", "m.py:brightest -> m.py:Lamp.watts"]


def test_jinja_filters_are_put_in_a_dictionary():
    files = {
        "app.py": "def a(): ...\ndef b(): ...\nenv.filters['money'] = a\nenv.filters.update(ago=b)",
        "templates/t.html": "{{ x|money|ago }}",
    }
    assert runs(files) == ["templates/t.html -> app.py:a", "templates/t.html -> app.py:b"]


def test_argparse_hands_a_command_to_a_function():
    assert entry_points({"c.py": "def add(): ...\nparser.set_defaults(func=add)"}, "command") == ["add -> c.py:add"]


def test_a_factory_supplies_what_is_injected():
    module = """
        class Disk { put() {} }
        function open() { return new Disk() }
        class Lamps { constructor(@Inject("STORE") private store: any) {} save() { this.store.put() } }
        @Module({ providers: [{ provide: "STORE", useFactory: open }] }) class Shop {}
    """
    assert "m.ts:Lamps.save -> m.ts:Disk.put" in calls({"m.ts": module})

import pytest

from tests.support.calls import calls, symbols
from tests.support.wiring import may_run, references, routes, runs

LAMPS, FANS = "app/controllers/lamps_controller.rb", "app/controllers/admin/fans_controller.rb"
RAILS = {
    "config/routes.rb": """
        Rails.application.routes.draw do
          root "lamps#index"
          resources :lamps, only: %i[index show] do
            member { post :dim }
            get :lit, on: :collection
            get "/bulbs" => "lamps#bulbs", as: :bulbs
          end
          namespace :admin do
            resources :fans, except: :destroy
          end
        end
    """,
    LAMPS: "class LampsController\n"
    + "".join(f"def {each}; end\n" for each in ["index", "show", "dim", "lit", "bulbs", "edit"])
    + "end",
    FANS: "class Admin::FansController\n  def edit; end\n  def destroy; end\nend",
}


def test_rails_draws_resources_members_and_namespaces():
    assert [route.replace(f"{LAMPS}:", "").replace(f"{FANS}:", "") for route in routes(RAILS)] == [
        "GET / -> LampsController.index",
        "GET /admin/fans/{id}/edit -> Admin.FansController.edit",
        "GET /lamps -> LampsController.index",
        "GET /lamps/lit -> LampsController.lit",
        "GET /lamps/{id} -> LampsController.show",
        "GET /lamps/{lamp_id}/bulbs -> LampsController.bulbs",
        "POST /lamps/{id}/dim -> LampsController.dim",
    ]


def test_a_controller_is_found_however_its_name_is_capitalized():
    files = {
        "config/routes.rb": "namespace :api do\n  post 'oauth/grant'\nend",
        "app/controllers/api/oauth_controller.rb": "class API::OAuthController\n  def grant; end\nend",
    }
    assert routes(files) == [
        "POST /api/oauth/grant -> app/controllers/api/oauth_controller.rb:API.OAuthController.grant"
    ]


def test_a_rails_test_asks_by_path_by_helper_or_by_action():
    requests = """
        describe "lamps" do
          it("shows") { get "/lamps/#{lamp.id}.json" }
          it("lists") { get lamps_path }
          it("dims") { post dim_lamp_path(lamp) }
          it("edits") { get edit_admin_fan_url(fan) }
        end
    """
    own = 'describe LampsController do\n  it("lit") { get :lit }\nend'
    files = RAILS | {"spec/a_spec.rb": requests, "spec/controllers/lamps_controller_spec.rb": own}
    found = [edge for edge in runs(files) if not edge.endswith("Controller")]
    assert [(edge.split(" > ")[1].split()[0], edge.rpartition(".")[2]) for edge in found] == [
        ("dims", "dim"),
        ("edits", "edit"),
        ("lists", "index"),
        ("shows", "show"),
        ("lit", "lit"),
    ]


def test_an_action_renders_its_view_which_calls_helpers_and_partials():
    show, row = "app/views/lamps/show.html.erb", "app/views/lamps/_row.html.erb"
    views = {
        show: "<%# unused %>\n<% if badge(1) # why %>\n<%= render 'row' %><%= link_to 'all', lamps_path %>\n<% end %>",
        row: "",
        "app/helpers/lamps_helper.rb": "module LampsHelper\n  def badge(x); end\n  def unused; end\nend",
    }
    assert runs(RAILS | views) == [
        f"{LAMPS}:LampsController.show -> {show}",
        f"{show} -> app/helpers/lamps_helper.rb:LampsHelper.badge",
        f"{show} -> {row}",
    ]
    assert f"{show} -> {LAMPS}:LampsController.index" in references(RAILS | views)


def test_a_column_is_an_attribute_of_its_own_model():
    schema = """
        ActiveRecord::Schema[7.2].define do
          create_table "lamps" do |t|
            t.boolean "lit"
            t.index ["lit"]
          end
          create_table "people" do |t|
            t.boolean "lit"
          end
        end
    """
    models = """
        class Lamp < ActiveRecord::Base
          def dark? = !lit?
          def self.shining = Person.where(lit: true)
          def self.owner = Person.find(1).lit
        end
        class Person < ActiveRecord::Base; end
    """
    files = {"db/schema.rb": schema, "app/models/all.rb": models}
    assert list(symbols("db/schema.rb", schema)) == ["field:Lamp.lit", "field:Person.lit"]
    assert calls(files) == [
        "app/models/all.rb:Lamp.dark? -> db/schema.rb:Lamp.lit",
        "app/models/all.rb:Lamp.owner -> db/schema.rb:Person.lit",
    ]
    assert "app/models/all.rb:Lamp.shining -> db/schema.rb:Person.lit" in references(files)


LARAVEL = {
    "LampController.php": """
        <?php
        namespace App\\Http\\Controllers;
        class LampController {
            function index() { return view('lamps.list'); }
            function destroy() {}
            function dim($kind) { return view('lamps.kind-' . $kind); }
            function old() {}
        }
        class Ping { function __invoke() {} }
    """,
    "routes/api.php": """
        <?php
        use App\\Http\\Controllers\\{LampController, Ping};
        Route::prefix('v1')->name('v1.')->group(function () {
            Route::post('/lamps/{id}/dim', [LampController::class, 'dim'])->name('dim');
            Route::resource('lamps', LampController::class)->only(['index']);
        });
        Route::get('old', 'LampController@old');
        Route::get('ping', Ping::class);
    """,
}


def test_laravel_groups_resources_and_controllers_in_strings():
    assert routes(LARAVEL) == [
        "GET /api/old -> LampController.php:LampController.old",
        "GET /api/ping -> LampController.php:Ping",
        "GET /api/ping -> LampController.php:Ping.__invoke",
        "GET /api/v1/lamps -> LampController.php:LampController.index",
        "POST /api/v1/lamps/{id}/dim -> LampController.php:LampController.dim",
    ]


def test_blade_includes_views_and_names_routes():
    page, row, kind = (f"resources/views/lamps/{name}.blade.php" for name in ("list", "row", "kind-desk"))
    text = """
        {{-- @include('lamps.old') --}}
        @foreach($all as $one) @include('lamps.row') @endforeach
        {{ route('v1.dim') }}
    """
    files = LARAVEL | {page: text, row: "", kind: "", "resources/views/lamps/old.blade.php": ""}
    assert runs(files) == [f"LampController.php:LampController.index -> {page}", f"{page} -> {row}"]
    assert may_run(files) == [f"LampController.php:LampController.dim -> {kind}"]
    assert references(files, page) == [f"{page} -> LampController.php:LampController.dim"]


@pytest.mark.parametrize(
    ("drawn", "path", "helper"),
    [
        ("resource(:lamp) { get :dim }", "/lamp/dim", "dim_lamp"),
        ("resource(:lamp) { member { get :dim } }", "/lamp/dim", "dim_lamp"),
        ("resources(:lamps) { get :dim }", "/lamps/{lamp_id}/dim", "lamp_dim"),
        ("resources(:lamps) { get :dim, on: :member }", "/lamps/{id}/dim", "dim_lamp"),
        ("resources(:lamps) { get 'low', to: 'lamps#dim', on: :collection }", "/lamps/low", "low_lamps"),
        ("resources(:lamps) { collection { get 'low', to: 'lamps#dim' } }", "/lamps/low", "low_lamps"),
    ],
)
def test_where_a_rails_route_is_drawn_decides_its_path_and_its_name(drawn, path, helper):
    files = {"config/routes.rb": drawn, LAMPS: "class LampsController\n  def dim; end\nend"}
    assert routes(files) == [f"GET {path} -> {LAMPS}:LampsController.dim"]
    users = {"app/menu.rb": f"{helper}_path", "app/other.rb": f"user.{helper}_path"}
    assert references(files | users, "app/") == [f"app/menu.rb -> {LAMPS}:LampsController.dim"]


def test_a_view_answers_for_an_action_without_a_method_but_a_partial_does_not():
    views = {"app/views/lamps/index.html.erb": "<%= 1 %>", "app/views/lamps/_show.html.erb": "<%= 1 %>"}
    assert routes({"config/routes.rb": "resources :lamps"} | views) == ["GET /lamps -> app/views/lamps/index.html.erb"]


def test_a_laravel_route_without_a_handler_keeps_its_requests_from_the_others():
    files = {
        "routes/web.php": """
            <?php
            Route::redirect('/old', '/new');
            Route::view('/about', 'pages.about');
            Route::get('/{page}', [Pages::class, 'show']);
        """,
        "app/Pages.php": "<?php class Pages { function show() {} }",
        "resources/views/pages/about.blade.php": "{{ $name }}",
        "tests/ATest.php": "<?php class ATest { function testA() { $this->get('/old'); $this->get('/about'); } }",
    }
    assert [edge for edge in runs(files) if "ATest" in edge] == [
        "tests/ATest.php:ATest.testA -> resources/views/pages/about.blade.php"
    ]


def test_one_of_the_usual_actions_adds_no_word_to_the_path():
    drawn = "resources(:lamps, only: []) { collection { post :index }; post :show, on: :member; post :edit }"
    assert [route.split()[1] for route in routes(RAILS | {"config/routes.rb": drawn})] == [
        "/lamps",
        "/lamps/{id}",
        "/lamps/{lamp_id}/edit",
    ]


def test_a_symfony_class_gives_its_name_to_the_names_of_its_routes():
    lamps = """
        <?php
        #[Route('/lamps', name: 'lamp_')]
        class Lamps { #[Route('/', name: 'list')] function all() {} }
        function back($page) { $page->redirectToRoute('lamp_list'); }
    """
    assert references({"a.php": lamps}) == ["a.php:back -> a.php:Lamps.all"]

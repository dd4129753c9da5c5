"""Settings of real clouds and real clouds.yaml files that the lab does not have by default."""

from tests.integration.teardown.runs import delete, preview


def test_octavias_next_link_with_no_limit_ends_the_listing(fast):
    prod = fast.load("capo")

    def link_as_without_a_page_limit(page):
        if records := page.get("loadbalancers"):
            link = f"{fast.url('octavia')}/v2/lbaas/loadbalancers?limit=None&marker={records[-1]['id']}"
            page["loadbalancers_links"] = [{"rel": "next", "href": link}]

    fast.on("octavia", "GET", "limit=None").answer(
        400, {"faultstring": "Supplied pagination limit 'None' is not valid."}
    )
    fast.on("octavia", "GET", "/loadbalancers").edit_json(link_as_without_a_page_limit)

    assert delete(teardown_timeout=30).complete
    assert prod.api_load_balancer not in fast.ids()


def test_the_admin_role_may_be_spelt_with_a_capital(fast):
    other = {"id": "0" * 32, "name": "other"}
    fast.project.grant("Admin")
    fast.on("keystone", "GET", "^/v3/projects").answer(200, {"projects": [other]})
    fast.on("keystone", "GET", "^/v3/role_assignments").answer(200, {"role_assignments": []})
    fast.on("keystone", "POST", nth=2).answer(401)  # an admin with no role there asks for a token for Swift

    preview(openstack_project="other")

    assert all(other["id"] in exchange.path for exchange in fast.requests("neutron", "GET", "/routers"))
    assert fast.requests("neutron", "GET", "/routers") and len(fast.requests("keystone", "POST")) == 2


def test_an_endpoint_override_gets_the_project_id(fast):
    stack = fast.insert("stack", tags=["cluster-owner=prod"])
    fast.cloud_entry["orchestration_endpoint_override"] = fast.url("heat") + "/v1/%(project_id)s"
    fast.save()
    fast.drop_service("heat")

    assert preview().complete and stack in fast.ids()
    assert {exchange.path.split("/")[2] for exchange in fast.requests("heat", "GET", "/stacks")} == {fast.project.id}

"""The fast tier: a small OpenStack inside the test's process, made from recordings of the lab.

    from tests.integration.teardown.runs import delete

    def test_a_retained_server_stays(fast):
        prod, neighbour = fast.load("capo"), fast.load("neighbour")    # the states are in states.py
        fast.edit(prod.worker_0, tags=["retain"])
        result = delete("prod")                                        # or any code that uses the cloud `lab`
        assert {prod.worker_0, *neighbour.ids} <= fast.ids()

It listens on loopback, so a playbook reaches it too, with `env=fast.env`.

To make a state:     fast.load(state); the lab's builders, as in capo(fast.build, "dev"); fast.rest; fast.project
To change a record:  fast.edit(id, locked=True); fast.insert("volume", name="x"); fast.remove(id)
To blind the product: fast.hide(id); fast.drop_field("server", "tags"); fast.drop_extension("standard-attr-tag");
                     fast.use_legacy_nova(); fast.limit_microversion("nova", "2.20"); fast.drop_service("octavia")
To fail a request:   fast.on("nova", "GET", "/servers/detail").answer(403), and every other rule of tests/lab/proxy.py
To act meanwhile:    fast.on("nova", "DELETE", nth=1).before(lambda exchange: fast.edit(...))
To judge:            fast.ids(); fast.record(id); fast.snapshot(); fast.writes(); fast.requests("nova", "GET")

The product retries a listing that answers 5xx for a fifth of teardown_timeout, so prefer 403, or a timeout of 5.
Work finishes at once: for a state such as PENDING_DELETE, use tests/lab/clusters/broken.py.
fast.project.soft_delete_servers() makes Nova's deletes soft. fast.store.ceph = True keeps snapshots that have clones.
A request that is not modelled fails the test.
"""

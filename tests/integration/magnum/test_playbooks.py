"""The modules through Ansible itself."""


def test_the_molecule_scenario_creates_grows_upgrades_and_deletes(project, molecule):
    run = molecule("magnum", env=project.env)

    assert run.rc == 0
    assert project.snapshot("magnum_cluster") == {}
    sent = [(write.method, write.path.split("/")[-1]) for write in project.writes()]
    created = ["clustertemplates", "clustertemplates", "clusters", "nodegroups", "resize", "upgrade"]
    assert sent[:-1] == [("POST", end) for end in created] and sent[-1][0] == "DELETE"

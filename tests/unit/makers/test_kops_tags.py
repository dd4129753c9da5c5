"""The cluster's tag on kops's ports."""

from ansible_collections.clusterops.teardown.plugins.module_utils.makers.kops.marks import port_tag


def test_a_tag_is_cut_and_hashed_only_above_sixty_characters():
    assert port_tag("a" * 42) == "KubernetesCluster=" + "a" * 42
    assert port_tag("tom-software-dev-playground-real33-k8s-local") == (
        "KubernetesCluster=tom-software-dev-playground-real33--kngu8l"
    )

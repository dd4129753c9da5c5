bugfixes:
  - An empty Swift container is no longer deleted because one of the cluster's containers names it as its archive or as the
    place for its segments. It is reported as unproven.
  - A Swift container that the login may not read no longer hides all the others. A warning names it.

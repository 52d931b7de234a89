"""Limits on effort. Past one, a failure is still reported, but as a warning, or with fewer checked fixes."""

# Pods
MOST_PODS = 150_000  # of one workload that are placed one by one; Kubernetes allows a cluster no more
PODS_BEFORE_ARITHMETIC = 1000
MOST_DISTINCT_REPLICAS = 500  # of one workload, with claims or labels of their own

# Placement, in nodes scored for all pods together. The first keeps a run's cost near that of reading its files.
SCORING_EFFORT = 10_000
SCORING_EFFORT_IN_DETAIL = 1_000_000
SCORING_EFFORT_WHEN_TIGHT = 150_000
SCORING_EFFORT_OF_A_TINY_CLUSTER = 400
EFFORT_A_POD = 10  # what placing one costs besides its scores
MOST_OTHER_ORDERS = 24
MOST_PODS_INTERLEAVED = 4_000
MOST_NODE_ALTERNATIVES = 256  # of one pod's node terms and volumes, that a NodePool is asked about

# Disruptions
MOST_DRAINS = 300  # on one placement
MOST_RACES, RACES_WITH_ROOM = 96, 8  # orders in which the updates and new workloads of one apply are run
RACE_EFFORT = 15_000  # in nodes scored for all of those
MOST_SKEW_EFFORT = 400  # replicas times nodes, for an update to be tried with several tie-breaks

# Proofs
SEARCH_PODS, SEARCH_NODES = 60, 64
STEPS_A_TARGET, STEPS_A_SEARCH = 120_000, 40_000
STEPS_TO_SHRINK = STEPS_FOR_A_DEAD_END = 2_000
MOST_WORKLOAD_BOUNDS = 50
MOST_NODE_SETS, MOST_REQUEST_SIZES, MOST_REPELLING_WORKLOADS = 24, 8, 60
MOST_GROUP_PROOFS = 25
MOST_BYSTANDERS = 200
MOST_ZONE_CHOICES = 27  # ways in which a cloud could deal the nodes of uneven pools to zones
MOST_LOSS_PROOFS, MOST_LOSS_GROUP_PROOFS = 300, 8  # for one --survive key

# Plans
MOST_NODES_PLANNED = 5_000  # in one pool; Kubernetes allows a cluster no more
MOST_PODS_PLANNED_IN_ROUNDS = 2_000  # with more, each pool is shrunk once

# Operators, for one custom resource
MOST_POD_SETS, MOST_DESCRIPTION_STEPS = 500, 500_000

# Checked fixes
MOST_ISSUES_WITH_FIXES = 20  # in a run. One that takes more than its share of FIX_EFFORT counts as several
MOST_FIXES = 3  # for an issue
FIX_EFFORT, LEAST_FIX_TRIES = 40_000, 2  # in nodes, and pods placed in any order or disruption: a few seconds
MOST_CHARACTERS_EDITED = 500_000  # in one document, which is parsed again after each edit
MOST_FIXES_RENDERED = 4  # for a target: edits of values or patches that Helm or Kustomize is run again for
MOST_WORKLOADS_RERUN = 12  # with more, those that share no rule with an issue's stay where they are

# CEL expressions. Past one of these, a policy is unchecked.
CEL_SECONDS_AN_EVALUATION, CEL_SECONDS_A_SCENARIO = 3, 30
CEL_BYTES = 512 << 20

MOST_NODES_TALLIED = 32  # to find the workloads that take most of a resource

apiVersion: schedlint/v1
kind: Inventory
name: shop
kubernetesVersion: "1.34"
pools:
  - name: workers
    count: 3
    zones: [eu-1a, eu-1b, eu-1c]
    allocatable: {cpu: 3920m, memory: 14Gi, pods: 58}
    reserved: {cpu: 300m, memory: 512Mi}
    labels: {lifecycle: on-demand}
  - name: spot
    count: 2
    zones: [eu-1a, eu-1b]
    allocatable: {cpu: 7910m, memory: 29Gi, pods: 58}
    reserved: {cpu: 300m, memory: 512Mi}
    labels: {lifecycle: spot}
    taints: ["lifecycle=spot:NoSchedule"]
  - name: data
    count: 3
    zones: [eu-1a, eu-1b, eu-1c]
    allocatable: {cpu: 3920m, memory: 29Gi, pods: 58}
    reserved: {cpu: 300m, memory: 512Mi}
    labels: {lifecycle: on-demand, ssd: "true"}
    taints: ["dedicated=data:NoSchedule"]

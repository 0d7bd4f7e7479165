loadline:
  deadline.default: 1s
  routes:
    checkout:
      path: /checkout
      priority: critical
    recommendations:
      path: /recommendations
      priority: low
  clients.warehouse.hosts: 127.0.0.1
management.endpoints.web.exposure.include: health, prometheus, loadline

# The rest would be here without Loadline too.
server.address: 127.0.0.1

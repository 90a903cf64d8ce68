# Made by `make generate` from the Lua beside it; edit that instead.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.Service: |
    -- A LoadBalancer is also reachable at spec.externalIPs, which no controller reports.
    local spec = obj.spec or {}
    local balancer = (obj.status or {}).loadBalancer or {}

    if spec.type ~= "LoadBalancer" or #(balancer.ingress or {}) > 0 then
      return { status = "Healthy" }
    end
    if #(spec.externalIPs or {}) > 0 then
      return { status = "Healthy", message = "Reachable at " .. table.concat(spec.externalIPs, ", ") }
    end
    return { status = "Progressing", message = "No controller has given the load balancer an address yet" }
  resource.customizations.health.route.openshift.io_Route: |
    -- Judged host by host, because each router reports on a host anew.
    local hosts, admitted = {}, {}

    for _, reported in ipairs((obj.status or {}).ingress or {}) do
      local host = reported.host or ""
      if host == "" then
        host = (obj.spec or {}).host or ""
      end
      table.insert(hosts, host)
      for _, condition in ipairs(reported.conditions or {}) do
        if condition.type == "Admitted" and condition.status == "False" then
          local why = condition.message or condition.reason or "no reason given"
          return { status = "Degraded", message = "A router refused " .. host .. ": " .. why }
        end
        if condition.type == "Admitted" and condition.status == "True" and host ~= "" then
          admitted[host] = true
        end
      end
    end

    if #hosts == 0 then
      return { status = "Progressing", message = "No router has admitted the Route yet" }
    end
    for _, host in ipairs(hosts) do
      if not admitted[host] then
        return { status = "Progressing", message = "No router has admitted " .. host .. " yet" }
      end
    end
    return { status = "Healthy", message = "Every host is admitted" }
  resource.customizations.health.argoproj.io_Application: |
    -- Manifests that fail to render leave status.health as the live objects had it,
    -- and an invalid spec makes it Unknown.
    -- Degraded, and not Unknown, because a parent ignores Unknown children.
    local status = obj.status or {}

    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "ComparisonError" or condition.type == "InvalidSpecError" then
        return { status = "Degraded", message = condition.message }
      end
    end

    local health = status.health or {}
    if (health.status or "") == "" then
      return { status = "Progressing", message = health.message }
    end
    return { status = health.status, message = health.message }

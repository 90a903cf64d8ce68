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

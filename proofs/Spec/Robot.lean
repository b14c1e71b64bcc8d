import Spec.Model

namespace Spec

/-- The delivery robot. State 0 is a high battery, with Deliver and Idle. State 1 is a low one, and adds Recharge. -/
def robot : Model := [
  [[(6/10, 0, 5), (4/10, 1, 5)], [(1, 0, 1)]],
  [[(7/10, 1, 5), (3/10, 0, -6)], [(1, 1, 1)], [(1, 0, 0)]]]

end Spec

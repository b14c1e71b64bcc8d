import Lean

/-!
`lean --run Audit.lean MODULE...` checks every theorem that the modules state. Its proof may rest only on Lean's three
standard axioms, and its statement may use no definition from a file of proofs.
-/
open Lean

def faults (name : Name) (statement : Expr) : CoreM (Array String) := do
  let env ← getEnv
  let axioms := (← collectAxioms name).filter (· ∉ [``propext, ``Classical.choice, ``Quot.sound])
  let strays := statement.getUsedConstants.filter fun used => !used.isInternalDetail &&
    (env.getModuleIdxFor? used).any fun i => env.header.moduleNames[i.toNat]!.getRoot ∈ [`Lemmas, `Theorems]
  return axioms.map (s!"{name} rests on the axiom {·}") ++
    strays.map (s!"{name} mentions {·}, which is defined among the proofs")

def main (arguments : List String) : IO UInt32 := do
  initSearchPath (← findSysroot)
  let modules := arguments.map String.toName
  let env ← importModules (modules.toArray.map ({ module := · })) {}
  let mut status : UInt32 := 0
  for module in modules do
    for info in env.header.moduleData[(env.getModuleIdx? module).get!.toNat]!.constants do
      if info matches .thmInfo _ && !info.name.isInternalDetail then
        let found ← (faults info.name info.type).toIO' { fileName := "", fileMap := default } { env }
        if found.isEmpty then IO.println s!"proved {info.name}" else status := 1
        found.forM IO.println
  return status

"""The Lean proofs of the kernel, and the scripts that translate, build and mutate it."""

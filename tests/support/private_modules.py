"""An import-linter contract: `a.b._c` may be imported only from inside `a.b`."""

from importlinter import Contract, ContractCheck, output


class PrivateModules(Contract):
    def check(self, graph, verbose):
        faults = [
            f"{importer} -> {module}"
            for module in sorted(graph.modules)
            for importer in graph.find_modules_that_directly_import(module)
            if "._" in module and not f"{importer}.".startswith(module.rpartition("._")[0] + ".")
        ]
        return ContractCheck(kept=not faults, metadata={"faults": faults})

    def render_broken_contract(self, check):
        for fault in check.metadata["faults"]:
            output.print_error(fault)

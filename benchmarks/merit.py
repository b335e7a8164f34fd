"""The rule `merit` on 5,000 proposals, against the time that their fit takes.

Run as `python benchmarks/merit.py`. One process does all three steps, and times each.
"""

import time

from harness import describe_machine, target

import ermodel as er
from ermodel.decisions.merit import merit_chances

PROPOSALS, PLACES = 5_000, 1_500


def timed(name, work):
    started, cpu = time.perf_counter(), time.process_time()
    result = work()
    seconds = time.perf_counter() - started
    print(f"  {name:44}{seconds:8.2f} s{time.process_time() - cpu:8.2f} s of CPU")
    return result, seconds


def main():
    describe_machine()
    votes = er.simulate_call(PROPOSALS, assessors=1_000, votes=4).table

    def fit():
        ranking = er.fit_panel(votes, best="high", quiet=True)
        return ranking, ranking.table

    print(f"\n{PROPOSALS:,} proposals, 1,000 assessors, 4 votes each, {PLACES:,} places")
    (ranking, table), fitting = timed("fit and table", fit)
    ends = table["rank_q25"].to_numpy(), table["rank_q75"].to_numpy()
    _, solving = timed("merit on the table's intervals", lambda: merit_chances(*ends, PLACES))
    decision, deciding = timed("fund, draws included", lambda: ranking.fund(PLACES, rule="merit"))
    print(f"  {' '.join(decision.findings[1:])}")
    target(f"the rule takes less time than the fit ({solving / fitting:.3f}x)", solving < fitting)
    target(f"so does the whole decision ({deciding / fitting:.2f}x)", deciding < fitting)


if __name__ == "__main__":
    main()

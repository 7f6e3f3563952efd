//! A run of oracle's default length through each tool.

use benches::{TOOLS, WORKLOADS};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

const CASES: u64 = 10_000;

fn peers(criterion: &mut Criterion) {
    for (workload, runners) in WORKLOADS {
        let mut group = criterion.benchmark_group(workload);
        group.throughput(Throughput::Elements(CASES)).sample_size(20);
        for (tool, run) in TOOLS.into_iter().zip(runners) {
            group.bench_function(tool, |bencher| bencher.iter(|| run(CASES)));
        }
        group.finish();
    }
}

criterion_group!(all, peers);
criterion_main!(all);

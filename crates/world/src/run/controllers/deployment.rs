//! Sizes a Deployment's ReplicaSets.

use podfit_model::{CountOrPercent, Kind, StrategyKind, Workload};

use crate::run::{GroupState, Phase, Run};

/// How far a rolling update may stray from the number of replicas.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pace {
    pub surge: usize,
    pub unavailable: usize,
    /// `maxSurge` and `maxUnavailable` as written, or their defaults.
    pub written: (CountOrPercent, CountOrPercent),
}

impl Pace {
    /// None unless the workload's strategy is a rolling update.
    pub fn of(workload: &Workload, replicas: usize) -> Option<Self> {
        let is_deployment = workload.kind == Kind::Deployment;
        let strategy = if is_deployment { &workload.spec.strategy } else { &workload.spec.update_strategy };
        let given = strategy.rolling_update.clone().filter(|_| workload.kind != Kind::StatefulSet).unwrap_or_default();
        let default =
            |count| if is_deployment { CountOrPercent::Percent("25%".into()) } else { CountOrPercent::Count(count) };
        let written =
            (given.max_surge.unwrap_or_else(|| default(0)), given.max_unavailable.unwrap_or_else(|| default(1)));
        let surge = written.0.of_rounded_up(replicas);
        let unavailable =
            if is_deployment { written.1.of_rounded_down(replicas) } else { written.1.of_rounded_up(replicas) };
        let unavailable = unavailable.max(usize::from(surge == 0)).min(replicas);
        (strategy.kind == StrategyKind::RollingUpdate).then_some(Self { surge, unavailable, written })
    }
}

impl Run {
    /// The sizes that the controller would set now, if they differ.
    pub(super) fn next_sizes(&self, group: usize) -> Option<Vec<usize>> {
        let state = self.group(group);
        let workload = state.workload.as_ref()?;
        let mut sizes: Vec<usize> = state.sizes.iter().map(|size| size.desired).collect();
        let has_old = sizes.iter().sum::<usize>() > sizes[state.current];
        match Pace::of(workload, state.wanted) {
            _ if workload.spec.paused => {}
            Some(pace) => roll(state, &pace, &mut sizes),
            None if has_old => (0..sizes.len()).filter(|at| *at != state.current).for_each(|old| sizes[old] = 0),
            None if state.replicas.iter().any(|replica| replica.revision != state.current) => {}
            None => sizes[state.current] = state.wanted,
        }
        sizes.iter().ne(state.sizes.iter().map(|size| &size.desired)).then_some(sizes)
    }

    pub(in crate::run) fn resize(&mut self, group: usize) {
        for (revision, desired) in self.next_sizes(group).into_iter().flatten().enumerate() {
            self.group_mut(group).size_mut(revision).desired = desired;
        }
    }
}

fn roll(state: &GroupState, pace: &Pace, sizes: &mut [usize]) {
    let (new, total) = (state.current, sizes.iter().sum::<usize>());
    let grown = (sizes[new] + (state.wanted + pace.surge).saturating_sub(total)).min(state.wanted);
    if grown != sizes[new] {
        sizes[new] = grown;
        return;
    }
    let mut ready = vec![0; sizes.len()];
    state
        .replicas
        .iter()
        .filter(|replica| replica.phase == Phase::Ready)
        .for_each(|replica| ready[replica.revision] += 1);
    let old: Vec<usize> = (0..sizes.len()).filter(|at| *at != new && sizes[*at] > 0).collect();
    let floor = state.wanted - pace.unavailable;
    let mut spare = (total - sizes[new] + ready[new]).saturating_sub(floor);
    if spare == 0 {
        return;
    }
    // Old pods that are not Ready go first, since they cost no availability.
    for &at in &old {
        if spare == 0 {
            break;
        }
        // The controller waits for a ReplicaSet that has yet to carry out its last order.
        let Some(unready) = sizes[at].checked_sub(ready[at]) else { return };
        sizes[at] -= unready.min(spare);
        spare -= unready.min(spare);
    }
    let mut spare = (ready[new] + old.iter().map(|at| ready[*at]).sum::<usize>()).saturating_sub(floor);
    for at in old {
        let cut = sizes[at].min(spare);
        (sizes[at], spare) = (sizes[at] - cut, spare - cut);
    }
}

impl GroupState {
    /// Shares a change in `replicas` among the ReplicaSets in use, in proportion to their sizes.
    pub(in crate::run) fn rescale(&mut self, workload: &Workload, before: usize) {
        let mut used: Vec<usize> = (0..self.sizes.len()).filter(|at| self.sizes[*at].desired > 0).collect();
        if let [only] = used[..] {
            self.sizes[only].desired = self.wanted;
            return;
        }
        let most = |replicas| Some(replicas + Pace::of(workload, replicas)?.surge * usize::from(replicas > 0));
        let (Some(before), Some(after)) = (most(before), most(self.wanted)) else { return };
        let mut left = after as i64 - self.sizes.iter().map(|size| size.desired as i64).sum::<i64>();
        let newest_first = left.signum();
        used.sort_by_key(|at| std::cmp::Reverse((self.sizes[*at].desired, *at as i64 * newest_first)));
        for &at in &used {
            let size = self.sizes[at].desired;
            let fair = ((2 * size * after + before) / (2 * before.max(1))) as i64 - size as i64;
            let share = match left.signum() {
                1 => fair.min(left),
                -1 => fair.max(left),
                _ => 0,
            };
            self.sizes[at].desired = size.saturating_add_signed(share as isize);
            left -= share;
        }
        if let Some(largest) = used.first().map(|at| &mut self.sizes[*at]) {
            largest.desired = largest.desired.saturating_add_signed(left as isize);
        }
    }
}

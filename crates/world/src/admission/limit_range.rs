//! LimitRange: default requests and limits, and the bounds on them.

use podfit_engine::pod_requests;
use podfit_model::{
    Addition, KubeVersion, LimitRange, LimitRangeItem, Message, PodSpec, ResourceRequirements, msg, pointer_token,
};

use super::defaults::containers;
use super::{Draft, Refusal};

fn title(range: &LimitRange) -> Message {
    msg!("admission-by-object", kind = "LimitRange", name = range.metadata.full_name())
}

pub(super) fn fill(Draft { spec, origin }: &mut Draft<'_>, range: &LimitRange) {
    for (index, item) in range.spec.limits.iter().enumerate().filter(|(_, item)| item.kind == "Container") {
        // The LimitRange's own defaulting: each field falls back on the next.
        let limits = [("default", &item.default), ("max", &item.max)];
        let requests = [("defaultRequest", &item.default_request), limits[0], limits[1], ("min", &item.min)];
        for (at, container) in containers(spec) {
            let ResourceRequirements { requests: own_requests, limits: own_limits } = &mut container.resources;
            for (field, own, sources) in
                [("limits", own_limits, &limits[..]), ("requests", own_requests, &requests[..])]
            {
                for (source, (name, amount)) in
                    sources.iter().flat_map(|(source, all)| all.iter().map(move |it| (source, it)))
                {
                    if own.contains_key(name) {
                        continue;
                    }
                    own.insert(name.clone(), *amount);
                    let token = pointer_token(name);
                    origin.record(Addition {
                        pointer: format!("{}/resources/{field}/{token}", at()),
                        by: title(range),
                        location: range.metadata.origin.locate(&format!("/spec/limits/{index}/{source}/{token}")),
                    });
                }
            }
        }
    }
}

/// The pod's limits, added up as its requests are.
pub(super) fn pod_limits(spec: &PodSpec, version: KubeVersion) -> podfit_model::Resources {
    let mut swapped = spec.clone();
    let own = containers(&mut swapped).map(|(_, container)| &mut container.resources);
    own.for_each(|resources| resources.requests = resources.limits.clone());
    swapped.resources.requests = swapped.resources.limits.clone();
    let overhead = std::mem::take(&mut swapped.overhead);
    let mut limits = pod_requests(&swapped, version);
    limits.add(
        &overhead.iter().filter(|(name, _)| limits.contains_key(name)).map(|(name, it)| (name.clone(), *it)).collect(),
    );
    limits
}

pub(super) fn check(draft: &Draft<'_>, range: &LimitRange, version: KubeVersion) -> Result<(), Refusal> {
    let refuse = |at: &str, who: Message, fault: Message| {
        draft.refuse(
            &format!("{at}/resources"),
            msg!("admission-limit-range", who = who, fault = fault, range = title(range)),
        )
    };
    for item in &range.spec.limits {
        if item.kind == "Container" {
            for (at, container) in draft.spec.containers_with_pointers() {
                let who = || msg!("admission-container", name = &container.name);
                within(item, &container.resources).map_err(|fault| refuse(&at, who(), fault))?;
            }
        } else if item.kind == "Pod" {
            let spec = PodSpec { overhead: Default::default(), ..draft.spec.clone() };
            let total =
                ResourceRequirements { requests: pod_requests(&spec, version), limits: pod_limits(&spec, version) };
            within(item, &total).map_err(|fault| refuse("/spec/containers/0", msg!("admission-pod"), fault))?;
        }
    }
    Ok(())
}

fn within(
    item: &LimitRangeItem,
    ResourceRequirements { requests, limits }: &ResourceRequirements,
) -> Result<(), Message> {
    for (name, &request) in requests.iter() {
        if let Some(&limit) = limits.get(name).filter(|limit| request > **limit) {
            return Err(msg!("admission-above-default", resource = name, amount = request, bound = limit));
        }
    }
    for (name, &least) in item.min.iter() {
        if requests.amount(name) < least {
            return Err(msg!("admission-below-min", resource = name, amount = requests.amount(name), bound = least));
        }
    }
    for (name, &most) in item.max.iter() {
        match limits.get(name) {
            None => return Err(msg!("admission-needs-limit", resource = name)),
            Some(&limit) if limit > most => {
                return Err(msg!("admission-above-max", resource = name, amount = limit, bound = most));
            }
            Some(_) => {}
        }
    }
    for (name, &ratio) in item.max_limit_request_ratio.iter() {
        let (request, limit) = (i128::from(requests.amount(name).milli()), i128::from(limits.amount(name).milli()));
        if request == 0 || limit == 0 || limit * 1000 > request * i128::from(ratio.milli()) {
            return Err(msg!("admission-above-ratio", resource = name, bound = ratio));
        }
    }
    Ok(())
}

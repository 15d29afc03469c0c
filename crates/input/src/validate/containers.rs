//! Containers, their resources and ports, and volumes.

use podfit_model::labels::{CPU, EPHEMERAL_STORAGE, HUGE_PAGES_PREFIX, MEMORY, is_extended_resource};
use podfit_model::{Container, ContainerPort, PodSpec, ResourceRequirements, Resources, msg};

use super::{Checked, between, distinct, each, names, require, required, under_key, within};

const HIGHEST_PORT: i32 = 65535;

pub(super) fn not_negative(amounts: &Resources) -> Checked {
    amounts.iter().try_for_each(|(name, amount)| {
        under_key(name, require(!amount.is_negative(), "", || msg!("input-negative", found = *amount)))
    })
}

/// No server has ever stored a negative amount.
pub(super) fn amounts(spec: &PodSpec) -> Checked {
    let both = |resources: &ResourceRequirements| {
        within("/resources/requests", not_negative(&resources.requests))?;
        within("/resources/limits", not_negative(&resources.limits))
    };
    each_container(spec, |container| both(&container.resources))?;
    both(&spec.resources)
}

pub(super) fn check(spec: &PodSpec) -> Checked {
    required("/containers", !spec.containers.is_empty())?;
    each_container(spec, |container| {
        required("/name", !container.name.is_empty())?;
        names::dns_label("/name", &container.name)?;
        within("/resources", resources(&container.resources))?;
        each("/ports", &container.ports, port)
    })?;
    distinct("/containers", &spec.containers, |container| container.name.to_string())?;
    distinct("/initContainers", &spec.init_containers, |container| container.name.to_string())?;
    within("/resources", resources(&spec.resources))?;
    host_ports(spec)?;
    each("/volumes", &spec.volumes, |volume| {
        let claim = volume.persistent_volume_claim.as_ref();
        required("/persistentVolumeClaim/claimName", claim.is_none_or(|claim| !claim.claim_name.is_empty()))
    })?;
    distinct("/volumes", &spec.volumes, |volume| volume.name.to_string())
}

fn each_container(spec: &PodSpec, check: impl Fn(&Container) -> Checked) -> Checked {
    each("/containers", &spec.containers, &check)?;
    each("/initContainers", &spec.init_containers, &check)
}

fn resources(resources: &ResourceRequirements) -> Checked {
    within("/limits", resource_names(&resources.limits))?;
    within("/requests", resource_names(&resources.requests))?;
    resources.requests.iter().try_for_each(|(name, &request)| {
        let limit = resources.limits.get(name).copied();
        let checked = if is_extended_resource(name) || name.starts_with(HUGE_PAGES_PREFIX) {
            require(limit == Some(request), "", || msg!("input-limit-must-equal", resource = name, request = request))
        } else {
            let limit = limit.unwrap_or(request);
            require(request <= limit, "", || msg!("input-above-limit", request = request, limit = limit))
        };
        within("/requests", under_key(name, checked))
    })
}

fn resource_names(amounts: &Resources) -> Checked {
    amounts.iter().try_for_each(|(name, &amount)| {
        let is_standard =
            [CPU, MEMORY, EPHEMERAL_STORAGE].contains(&name.as_str()) || name.starts_with(HUGE_PAGES_PREFIX);
        let is_known = is_standard || name.contains('/') && names::is_label_key(name);
        under_key(name, require(is_known, "", || msg!("input-resource-name", found = name)))?;
        let is_countable = amount.is_whole() || !is_extended_resource(name);
        under_key(name, require(is_countable, "", || msg!("input-want-integer", found = amount)))
    })
}

fn port(port: &ContainerPort) -> Checked {
    between("/containerPort", port.container_port, 1, HIGHEST_PORT)?;
    between("/hostPort", port.host_port, 0, HIGHEST_PORT)
}

fn host_ports(spec: &PodSpec) -> Checked {
    let held = std::cell::RefCell::new(rustc_hash::FxHashSet::default());
    each("/containers", &spec.containers, |container| {
        each("/ports", &container.ports, |port| {
            if port.host_port == 0 {
                return Ok(());
            }
            require(!spec.host_network || port.host_port == port.container_port, "/hostPort", || {
                msg!("input-host-network-port")
            })?;
            let is_new = held.borrow_mut().insert((port.host_port, port.protocol, port.host_ip.clone()));
            require(is_new, "/hostPort", || {
                msg!("input-repeated", found = format!("{}/{}", port.host_port, port.protocol))
            })
        })
    })
}

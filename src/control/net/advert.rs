//! mDNS, so that surfaces can find the instrument while the network is open.

use std::net::{IpAddr, Ipv4Addr};

use mdns_sd::{ServiceDaemon, ServiceInfo};

use super::PATIENCE;
use super::request::host_name;

/// The responder exists only while there is something to announce.
#[derive(Default)]
pub(super) struct Adverts {
    responder: Option<ServiceDaemon>,
    services: Vec<(Ipv4Addr, String)>,
}

impl Adverts {
    pub fn announce(&mut self, addresses: &[Ipv4Addr], port: u16) -> mdns_sd::Result<()> {
        if let Some(responder) = &self.responder {
            for (_, service) in self.services.extract_if(.., |(address, _)| !addresses.contains(address)) {
                // Waits for the goodbye to go out.
                responder.unregister(&service)?.recv_timeout(PATIENCE).ok();
            }
        }
        if addresses.is_empty() {
            return self.responder.take().map_or(Ok(()), |responder| responder.shutdown().map(drop));
        }
        let responder = match &self.responder {
            Some(responder) => responder,
            None => self.responder.insert(ServiceDaemon::new()?),
        };
        for &address in addresses {
            if self.services.iter().any(|(announced, _)| *announced == address) {
                continue;
            }
            let host = host_name(address);
            let instance = format!("Stairwell {} {port}", address.to_string().replace('.', "-"));
            for (kind, port) in [("_osc._udp", port), ("_osc._tcp", port), ("_oscjson._tcp", port.saturating_add(1))] {
                let (kind, host) = (format!("{kind}.local."), format!("{host}."));
                let service = ServiceInfo::new(&kind, &instance, &host, IpAddr::V4(address), port, None)?;
                self.services.push((address, service.get_fullname().into()));
                responder.register(service)?;
            }
        }
        Ok(())
    }
}

impl Drop for Adverts {
    fn drop(&mut self) {
        self.announce(&[], 0).ok();
    }
}

//! Where a request comes from, as far as the trusted proxies can tell.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use http::HeaderMap;

use crate::settings::Proxy;

/// One IPv4 address, or one IPv6 /64, which is what a single household is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Source(IpAddr);

impl Source {
    /// Walks back from the peer for as long as each hop is trusted. Whatever stands further left
    /// in the header is the client's own invention.
    pub fn of(peer: IpAddr, headers: &HeaderMap, proxy: &Proxy) -> Self {
        let lines = headers.get_all(&proxy.header).into_iter().rev();
        let mut hops = lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b','));
        let mut client = peer.to_canonical();
        while proxy.trusted.iter().any(|network| network.contains(&client))
            && let Some(hop) = hops.next().and_then(parse)
        {
            client = hop.to_canonical();
        }
        Self(match client {
            IpAddr::V4(_) => client,
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        })
    }
}

/// Some proxies add a port, CloudFront even to an IPv6 address without brackets.
fn parse(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    let with_port = || hop.parse::<SocketAddr>().ok().map(|socket| socket.ip());
    hop.parse().ok().or_else(with_port).or_else(|| hop.rsplit_once(':')?.0.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(peer: &str, lines: &[&str]) -> String {
        let proxy = Proxy { trusted: vec!["10.0.0.0/8".parse().unwrap()], ..Proxy::default() };
        let headers = lines.iter().map(|line| (proxy.header.clone(), line.parse().unwrap()));
        Source::of(peer.parse().unwrap(), &headers.collect(), &proxy).0.to_string()
    }

    #[test]
    fn only_trusted_hops_are_believed() {
        assert_eq!(source("192.0.2.1", &["198.51.100.7"]), "192.0.2.1");
        assert_eq!(source("10.0.0.1", &["forged, 198.51.100.9, 192.0.2.1, 10.0.0.2"]), "192.0.2.1");
        assert_eq!(source("::ffff:10.0.0.1", &["198.51.100.9", "192.0.2.1:4711"]), "192.0.2.1");
        assert_eq!(source("10.0.0.1", &["192.0.2.1, nonsense"]), "10.0.0.1");
        assert_eq!(source("10.0.0.1", &[]), "10.0.0.1");
    }

    #[test]
    fn a_whole_ipv6_subnet_is_one_source() {
        for hop in ["2001:db8:0:1::5", "[2001:db8:0:1:ffff::]:443", "2001:db8:0:1:5:6:7:8:46532"] {
            assert_eq!(source("10.0.0.1", &[hop]), "2001:db8:0:1::");
        }
    }
}

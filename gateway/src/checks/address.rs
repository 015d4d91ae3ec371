use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use http::{HeaderMap, HeaderValue};

use crate::{address::Source, settings::Proxy};

const BALANCER: Ipv4Addr = Ipv4Addr::new(10, 0, 0, 1);

/// Reads `input` as 16 bytes of a client's address, then the header lines that it made up.
pub fn forwarded_address(input: &[u8]) {
    let Some((&octets, forged)) = input.split_first_chunk::<16>() else { return };
    let lines = forged.split(|&byte| byte == b'\n');
    let forged = Vec::from_iter(lines.filter(|line| header(line).is_some()));

    let believed = source(BALANCER, &forged);
    assert_eq!(source(BALANCER, &[&forged.join(&b',')]), believed, "lines are one list");
    assert_eq!(source(BALANCER.to_ipv6_mapped(), &forged), believed, "a dual-stack listener");

    let v6 = Ipv6Addr::from(octets);
    let v4 = Ipv4Addr::from_bits(v6.to_bits() as u32);
    for client in [IpAddr::from(v4), v4.to_ipv6_mapped().into(), v6.into()] {
        if client.to_canonical() != BALANCER {
            cannot_hide(client, &forged);
        }
    }
}

fn cannot_hide(client: IpAddr, forged: &[&[u8]]) {
    let truth = source(client, &[]);
    assert_eq!(source(client, forged), truth, "a stranger's header was believed");

    let with_port = SocketAddr::new(client, 46532);
    for hops in [format!("{client}"), format!(" {with_port}\t"), format!("{client}, {BALANCER}")] {
        let lines = [forged, &[hops.as_bytes()]].concat();
        assert_eq!(source(BALANCER, &lines), truth, "behind {hops}");
    }

    let neighbour = match client.to_canonical() {
        IpAddr::V4(v4) => source(Ipv4Addr::from_bits(v4.to_bits() ^ 1), &[]),
        IpAddr::V6(v6) => source(Ipv6Addr::from_bits(v6.to_bits() ^ (1 << 64)), &[]),
    };
    assert_ne!(neighbour, truth, "a neighbour shares its allowance");
}

fn source(peer: impl Into<IpAddr>, lines: &[&[u8]]) -> Source {
    let proxy = Proxy { trusted: vec![IpAddr::from(BALANCER).into()], ..Proxy::default() };
    let lines = lines.iter().filter_map(|line| Some((proxy.header.clone(), header(line)?)));
    Source::of(peer.into(), &HeaderMap::from_iter(lines), &proxy)
}

/// Nothing, if HTTP cannot carry the line.
fn header(line: &[u8]) -> Option<HeaderValue> {
    HeaderValue::from_bytes(line).ok()
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;
    use crate::checks::inputs::{noise, seeded};

    fn hop() -> impl Strategy<Value = String> {
        prop_oneof![
            Just(BALANCER.to_string()),
            any::<IpAddr>().prop_map(|address| address.to_string()),
            any::<SocketAddr>().prop_map(|address| address.to_string()),
            "[0-9a-f:.\\[\\] ]{0,20}",
        ]
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn noise_hides_no_client(input in noise()) {
            forwarded_address(&input);
        }

        #[test]
        fn made_up_hops_hide_no_client(
            client in any::<[u8; 16]>(),
            hops in vec((hop(), ",|, |\n"), 0..6),
        ) {
            let mut pieces = Vec::from_iter(hops.into_iter().flat_map(<[String; 2]>::from));
            pieces.pop();
            forwarded_address(&[&client[..], pieces.concat().as_bytes()].concat());
        }
    }
}

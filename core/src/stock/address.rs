//! Where Redis is: one server, the master that Sentinels name, or a Cluster.

use std::str::FromStr;

use redis::{ConnectionInfo, IntoConnectionInfo, io::tcp::TcpSettings, parse_redis_url};

/// Never printed, since it may hold a password.
#[derive(Clone)]
pub struct Address(pub(super) Topology);

#[derive(Clone)]
pub(super) enum Topology {
    Single(ConnectionInfo),
    /// `master` has the credentials and database for whichever server goes by `name`.
    Sentinel {
        sentinels: Vec<ConnectionInfo>,
        name: String,
        master: Box<ConnectionInfo>,
    },
    Cluster(Vec<ConnectionInfo>),
}

const FORMS: &str = "must be like redis://:PASSWORD@HOST:6379/0, \
    redis+sentinel://:PASSWORD@HOST:26379,HOST:26379/MASTER or redis+cluster://:PASSWORD@HOST:6379,HOST:6379, \
    with `rediss` for TLS and a password's punctuation percent-encoded";

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(url: &str) -> Result<Self, Self::Err> {
        parse(url).map(Self).ok_or(FORMS)
    }
}

fn parse(url: &str) -> Option<Topology> {
    let (scheme, rest) = url.split_once("://")?;
    let Some((scheme @ ("redis" | "rediss"), kind @ ("sentinel" | "cluster"))) =
        scheme.split_once('+')
    else {
        return server(url).map(Topology::Single);
    };
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let (login, hosts) = authority.rsplit_once('@').unwrap_or(("", authority));
    let at = |login: &str, host: &str, db: &str| server(&format!("{scheme}://{login}@{host}/{db}"));
    let all = |login: &str, port: u16| {
        let with_port = |host: &str| match parse_redis_url(&format!("{scheme}://{host}"))?.port() {
            Some(_) => at(login, host, ""),
            None => at(login, &format!("{host}:{port}"), ""),
        };
        hosts.split(',').map(with_port).collect::<Option<Vec<_>>>()
    };
    if kind == "cluster" {
        return (path.is_empty() && query.is_empty())
            .then_some(Topology::Cluster(all(login, 6379)?));
    }

    let (name, db) = path.split_once('/').unwrap_or((path, ""));
    let sentinel_login = match query {
        "" => String::new(),
        _ => format!(
            ":{}",
            query.strip_prefix("sentinel_password=").filter(|rest| !rest.contains('&'))?
        ),
    };
    let (sentinels, master) = (all(&sentinel_login, 26379)?, Box::new(at(login, "master", db)?));
    (!name.is_empty()).then(|| Topology::Sentinel { sentinels, name: name.into(), master })
}

fn server(url: &str) -> Option<ConnectionInfo> {
    Some(url.into_connection_info().ok()?.set_tcp_settings(tcp_settings()))
}

/// A batch must not wait for the acknowledgement of the one before.
pub(super) fn tcp_settings() -> TcpSettings {
    TcpSettings::default().set_nodelay(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn describe(server: &ConnectionInfo) -> String {
        let (login, tls) = (
            server.redis_settings(),
            matches!(server.addr(), redis::ConnectionAddr::TcpTls { .. }),
        );
        format!(
            "{} {:?} {:?} {} {tls}",
            server.addr(),
            login.username(),
            login.password(),
            login.db()
        )
    }

    #[test]
    fn the_sentinels_and_the_master_each_get_their_own_login() {
        let url = "rediss+sentinel://app:p%40ss@a,b:1/sale/2?sentinel_password=other";
        let Some(Topology::Sentinel { sentinels, name, master }) = parse(url) else { panic!() };
        assert_eq!(name, "sale");
        assert_eq!(describe(&master), r#"master:6379 Some("app") Some("p@ss") 2 true"#);
        let expected = [r#"a:26379 None Some("other") 0 true"#, r#"b:1 None Some("other") 0 true"#];
        assert_eq!(Vec::from_iter(sentinels.iter().map(describe)), expected);
    }

    #[test]
    fn a_cluster_takes_a_list_of_seeds() {
        let Some(Topology::Cluster(seeds)) = parse("redis+cluster://a,[::1]:7000") else {
            panic!()
        };
        assert_eq!(
            Vec::from_iter(seeds.iter().map(describe)),
            ["a:6379 None None 0 false", "::1:7000 None None 0 false"]
        );
    }

    #[test]
    fn what_would_be_ignored_or_guessed_is_refused() {
        for url in [
            "localhost:6379",
            "http://a",
            "redis://a:1,b:2",
            "redis+cluster://",
            "redis+cluster://a/1",
            "redis+sentinel://a:26379",
            "redis+sentinel://a/sale?password=x",
        ] {
            assert!(parse(url).is_none(), "{url}");
        }
    }
}

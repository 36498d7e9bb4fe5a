//! The console: in a real browser, and over plain HTTP for what a browser would hide.

mod access;
pub(crate) mod browser;
mod figures;
mod tour;

use reqwest::{Method, header::HeaderMap, redirect::Policy};

use crate::harness::{Stack, until};

pub(crate) struct Answer {
    pub status: u16,
    headers: HeaderMap,
    pub body: String,
}

impl Stack {
    /// With no credentials but those in `headers`. It follows no redirect.
    pub(crate) fn ask_console(
        &self,
        method: Method,
        path: &str,
        headers: &[(&str, &str)],
        form: &str,
    ) -> Answer {
        self.runtime.block_on(async {
            let client = reqwest::Client::builder()
                .tls_certs_only([])
                .no_proxy()
                .redirect(Policy::none())
                .build()
                .unwrap();
            let request =
                client.request(method, format!("{}{path}", self.settings["TOLLGATE_URL"]));
            let request = headers.iter().fold(request, |request, (name, value)| {
                request.header(*name, *value)
            });
            let response = request.body(form.to_owned()).send().await.unwrap();
            let status = response.status().as_u16();
            let headers = response.headers().clone();
            Answer {
                status,
                headers,
                body: response.text().await.unwrap(),
            }
        })
    }

    pub(crate) fn ask_as(&self, token: &str, method: Method, path: &str, form: &str) -> Answer {
        self.ask_console(
            method,
            path,
            &[("authorization", &format!("Bearer {token}"))],
            form,
        )
    }

    pub(crate) fn try_page(&self, path: &str) -> Answer {
        self.ask_as(&self.settings["TOLLGATE_TOKEN"], Method::GET, path, "")
    }

    #[track_caller]
    pub(crate) fn page(&self, path: &str) -> String {
        let answer = self.try_page(path);
        assert_eq!(answer.status, 200, "{path}: {}", answer.body);
        answer.body
    }

    /// Sends a form that starts a replay, and gives the page that shows its end.
    pub(crate) fn replay(&self, path: &str, form: &str) -> String {
        let started = self.ask_as(&self.settings["TOLLGATE_TOKEN"], Method::POST, path, form);
        assert_eq!(started.status, 303, "{}", started.body);
        until("the replay ends", || {
            !self.page(started.header("location")).contains("<progress")
        });
        started.header("location").into()
    }

    /// A chart's rows without its headings, as `Stack::sql` would give them.
    #[track_caller]
    pub(crate) fn chart(&self, path: &str) -> Vec<String> {
        let csv = self.page(path);
        let rows = csv::Reader::from_reader(csv.as_bytes()).into_records();
        rows.map(|row| row.unwrap().iter().collect::<Vec<_>>().join("|"))
            .collect()
    }
}

impl Answer {
    #[track_caller]
    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }
}

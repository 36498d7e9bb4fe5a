//! The OpenAPI 3.1 document. aide assembles it from the handlers, and this adds what follows from each route's access.

use aide::{
    axum::ApiRouter,
    generate,
    openapi::{
        Header, HeaderStyle, OpenApi, Operation, Parameter, ParameterSchemaOrContent, ReferenceOr,
        Response, SecurityScheme, Server, StatusCode,
    },
    operation::{ParamLocation, parameters_from_schema},
    transform::TransformOperation,
    util::iter_operations_mut,
};
use schemars::json_schema;
use serde_json::{Map, Value, json};
use tollgate_events::limits::ID_BYTES;

use super::{info, route::Route};
use crate::{
    access::Access,
    problem::{self, Problem, ProblemReason},
    schemas::{
        self,
        operation::{JSON, response, schema_object},
    },
};

const SECURITY_SCHEME: &str = "key";

/// `table` is called here, because aide collects a handler's schemas at the moment that its route is made.
pub(crate) fn document(table: fn() -> Vec<Route>) -> Value {
    generate::in_context(|context| context.schema = schemas::components());
    let mut router = ApiRouter::new();
    for route in table() {
        // aide's context is borrowed while the closure runs, so what needs the context is made first.
        let path_parameters = path_parameters(route.path);
        let problem = response::<Problem>(problem::MEDIA_TYPE, "");
        router = router.api_route_with(route.path, route.handler.clone(), |mut item| {
            for (_, operation) in iter_operations_mut(item.inner_mut()) {
                operation.parameters.splice(..0, path_parameters.clone());
                describe(&route, operation);
                add_problems(&route, operation, &problem);
            }
            item
        });
    }
    let bearer = SecurityScheme::Http {
        scheme: "bearer".into(),
        bearer_format: None,
        description: None,
        extensions: Default::default(),
    };
    let mut document = OpenApi::default();
    let _ = router.finish_api_with(&mut document, |api| {
        api.info(info(
            "An event-sourced economy and progression backend for games.",
        ))
        .server(Server {
            url: "/".into(),
            ..Default::default()
        })
        .security_scheme(SECURITY_SCHEME, bearer)
    });
    let mut document = json!(document);
    if let Some(definitions) = document["components"]["schemas"].as_object_mut() {
        schemas::name_variants(definitions);
        definitions.sort_keys();
    }
    document
}

fn describe(route: &Route, operation: &mut Operation) {
    let who = match route.access {
        Access::Open => "Needs no key.",
        Access::Read => "For any key that has the world, where the path names one.",
        Access::Follow => "For any key that has the world. A `ticket` takes the place of the key.",
        Access::Fork => "For a key that has the world, and may create the new one.",
        Access::Publish => "For any key but an analyst's. Each event is checked against the key.",
        Access::Staff => "For a support, an analyst or an admin key that has the world.",
        Access::Reverse => "For a support or an admin key that has the world.",
        Access::ManageKeys => "For an admin key with all worlds.",
    };
    let operation = TransformOperation::new(operation)
        .id(route.name)
        .summary(route.summary)
        .description(who);
    if route.access != Access::Open {
        let _ = operation.security_requirement(SECURITY_SCHEME);
    }
}

/// Each `{name}` in a path is an id.
fn path_parameters(path: &str) -> Vec<ReferenceOr<Parameter>> {
    let names: Vec<_> = path
        .split('/')
        .filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'))
        .collect();
    let id = json!({ "type": "string", "minLength": 1, "maxLength": ID_BYTES });
    let ids: Map<_, _> = names
        .iter()
        .map(|name| (name.to_string(), id.clone()))
        .collect();
    let schema = json_schema!({ "properties": ids, "required": names });
    let parameters = generate::in_context(|context| {
        parameters_from_schema(context, schema, ParamLocation::Path)
    });
    parameters.into_iter().map(ReferenceOr::Item).collect()
}

/// A copy of `problem` for each status that the route can fail with.
fn add_problems(route: &Route, operation: &mut Operation, problem: &Response) {
    let reasons: Vec<_> = ProblemReason::ALL
        .iter()
        .filter(|reason| may_fail_with(route, operation, **reason))
        .collect();
    let responses = &mut operation.responses.get_or_insert_default().responses;
    for reasons in reasons.chunk_by(|one, other| one.status() == other.status()) {
        let codes: Vec<_> = reasons.iter().map(|reason| format!("`{reason}`")).collect();
        let mut problem = Response {
            description: codes.join(" or "),
            ..problem.clone()
        };
        if reasons[0].is_temporary() {
            problem
                .headers
                .insert("Retry-After".into(), ReferenceOr::Item(retry_after()));
        }
        responses.insert(
            StatusCode::Code(reasons[0].status().as_u16()),
            ReferenceOr::Item(problem),
        );
    }
    responses.sort_keys();
}

fn may_fail_with(route: &Route, operation: &Operation, reason: ProblemReason) -> bool {
    use ProblemReason::*;
    let has_path_parameter = route.path.contains('{');
    let has_body = operation.request_body.is_some();
    let mut replies = operation
        .responses
        .iter()
        .flat_map(|all| all.responses.values())
        .filter_map(ReferenceOr::as_item);
    let is_state_read = has_path_parameter
        && route.access == Access::Read
        && replies.any(|reply| reply.content.contains_key(JSON));
    route.problems.contains(&reason)
        || match reason {
            Unauthorized | RateLimited | Unavailable => route.access != Access::Open,
            Forbidden => {
                has_path_parameter || matches!(route.access, Access::Publish | Access::ManageKeys)
            }
            BadRequest => has_body || !operation.parameters.is_empty(),
            NotFound => has_path_parameter,
            TooSlow | UnknownEncoding => has_body,
            TooLarge => has_body || is_state_read,
            WrongMethod | PlanChanged | KeyExists | WorldExists | LogRewritten | ReplyTooLarge
            | InProgress => false,
        }
}

fn retry_after() -> Header {
    let seconds = json_schema!({ "type": "integer", "minimum": 1 });
    Header {
        description: None,
        style: HeaderStyle::Simple,
        required: true,
        deprecated: None,
        format: ParameterSchemaOrContent::Schema(schema_object(seconds)),
        example: None,
        examples: Default::default(),
        extensions: Default::default(),
    }
}

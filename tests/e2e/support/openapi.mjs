// Holds real requests and answers against the server's OpenAPI description.
import assert from "node:assert/strict";
import Ajv from "ajv/dist/2020.js";

/** Names a route as in "GET tasks/{task}". */
export const routeName = (method, path) =>
  `${method.toUpperCase()} ${path.replace("/api/v1/", "")}`;

/** The operations by the names of their routes. */
export function operationsOf(description) {
  return new Map(
    Object.entries(description.paths).flatMap(([path, { parameters, ...methods }]) =>
      Object.entries(methods).map(([method, operation]) => [routeName(method, path), operation]),
    ),
  );
}

export function apiChecker(description) {
  const operations = operationsOf(description);
  const ajv = new Ajv({ allErrors: true, allowUnionTypes: true, formats: { int64: true } });
  const validators = new Map();

  function follow(item) {
    if (!item.$ref) return item;
    const [, , section, name] = item.$ref.split("/");
    return description.components[section][name];
  }

  function flatten({ allOf = [], ...own }) {
    if (!allOf.length) return own;
    const parts = [...allOf.map((base) => flatten(follow(base))), own];
    const properties = Object.assign({}, ...parts.map((part) => part.properties));
    const required = [...new Set(parts.flatMap((part) => part.required ?? []))];
    return { type: "object", properties, required };
  }

  // Clients should allow for new members, but here one that is not described is a fault.
  function close(open) {
    const schema = flatten(follow(open));
    if (schema.items) schema.items = close(schema.items);
    if (schema.additionalProperties?.$ref) {
      schema.additionalProperties = close(schema.additionalProperties);
    }
    if (schema.anyOf) schema.anyOf = schema.anyOf.map(close);
    if (schema.properties) {
      const members = Object.entries(schema.properties);
      schema.properties = Object.fromEntries(members.map(([key, value]) => [key, close(value)]));
      schema.additionalProperties ??= false;
    }
    return schema;
  }

  function assertFits(schema, value, what) {
    const key = JSON.stringify(schema);
    if (!validators.has(key)) validators.set(key, ajv.compile(close(schema)));
    const validate = validators.get(key);
    if (validate(value)) return;
    const faults = validate.errors.map(
      ({ instancePath, message, params }) => `${instancePath} ${message} ${JSON.stringify(params)}`,
    );
    assert.fail(`${what} is not as in docs/openapi/: ${faults.slice(0, 10).join("; ")}`);
  }

  function operationOf(route) {
    assert.ok(operations.has(route), `${route} is not in docs/openapi/`);
    return operations.get(route);
  }

  return {
    checkRequest(route, { query = {}, body }) {
      const { parameters = [], requestBody } = operationOf(route);
      const described = parameters.map(follow);
      for (const [name, value] of Object.entries(query)) {
        const parameter = described.find((item) => item.name === name);
        assert.ok(parameter, `${route} has no parameter ${name}`);
        assertFits(parameter.schema, value, `${route}?${name}`);
      }
      for (const { name, required } of described) {
        assert.ok(!required || name in query, `${route} needs no ${name}`);
      }
      if (body === undefined) return assert.ok(!requestBody?.required, `${route} needs no body`);

      const type = Buffer.isBuffer(body) ? "application/octet-stream" : "application/json";
      assert.ok(requestBody?.content[type], `${route} takes ${type}`);
      assertFits(requestBody.content[type].schema ?? {}, body, `the body of ${route}`);
    },

    checkAnswer(route, { status, headers, body }) {
      const response = operationOf(route).responses[status];
      assert.ok(response, `${route} answered ${status}, which is not described`);
      const content = follow(response).content[headers["content-type"].split(";")[0]];
      assert.ok(content, `${route} answered with ${headers["content-type"]}`);
      if (content.schema) assertFits(content.schema, body, `the answer to ${route}`);
    },
  };
}

/** Sends a request for a route. `id` goes in its path. */
export function callRoute(client, route, { id, query, body, headers } = {}) {
  const [method, pattern] = route.split(" ");
  const search = query ? `?${new URLSearchParams(query)}` : "";
  return client.request(method, pattern.replace(/\{\w+\}/, id) + search, body, headers);
}

/** Fails with just the lines that one side lacks. */
export function assertSameRoutes(real, listed, where) {
  const without = (lines, others) => lines.filter((line) => !others.includes(line));
  assert.deepEqual(without(real, listed), [], `add to ${where}: ${without(real, listed)}`);
  assert.deepEqual(without(listed, real), [], `only ${where} has: ${without(listed, real)}`);
}

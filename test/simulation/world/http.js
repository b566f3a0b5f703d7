// Node's own requests and responses stream their bodies, which would take most of a simulation's time.

class Message {
  constructor(body, headers) {
    this.body = body ?? null;
    this.headers = headers instanceof Headers ? headers : new Headers(headers);
  }

  async text() {
    return typeof this.body === "string" ? this.body : Buffer.from(this.body ?? "").toString();
  }

  async json() {
    return JSON.parse(await this.text());
  }

  async arrayBuffer() {
    return new Uint8Array(Buffer.from(this.body ?? "")).buffer;
  }

  clone() {
    return this;
  }
}

export class LeanRequest extends Message {
  constructor(url, { method = "GET", headers, body } = {}) {
    super(body, headers);
    Object.assign(this, { url, method });
  }
}

export class LeanResponse extends Message {
  url = "";
  statusText = "";

  constructor(body, { status = 200, headers } = {}) {
    super(body, headers);
    this.status = status;
  }

  static json(value, init) {
    const response = new LeanResponse(JSON.stringify(value), init);
    response.headers.set("content-type", "application/json");
    return response;
  }

  get ok() {
    return this.status >= 200 && this.status < 300;
  }
}

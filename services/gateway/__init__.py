"""The only public door: keys, routing, the OpenAPI document and the web pages."""

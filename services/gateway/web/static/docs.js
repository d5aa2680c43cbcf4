const docs = document.getElementById("docs");
// By default Swagger UI sends the document's address to an outside validator.
SwaggerUIBundle({ domNode: docs, url: docs.dataset.document, validatorUrl: null, deepLinking: true });

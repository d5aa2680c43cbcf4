# Opens the stores and the inner services to workers on other hosts. Their traffic is not encrypted,
# so ROAMKIN_PRIVATE_ADDRESS must be this host's address on a private network.
services:
  postgres:
    ports: ["${ROAMKIN_PRIVATE_ADDRESS:?set it in .env}:5432:5432"]
  redis:
    ports: ["${ROAMKIN_PRIVATE_ADDRESS:?set it in .env}:6379:6379"]
  profiler:
    ports: ["${ROAMKIN_PRIVATE_ADDRESS:?set it in .env}:8001:8001"]
  places:
    ports: ["${ROAMKIN_PRIVATE_ADDRESS:?set it in .env}:8002:8002"]
  nlp:
    ports: ["${ROAMKIN_PRIVATE_ADDRESS:?set it in .env}:8003:8003"]

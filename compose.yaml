# Planloom on PostgreSQL. `.env` holds the App's credentials and POSTGRES_PASSWORD.
services:
  planloom:
    build: .
    env_file: .env
    environment:
      HOST: 0.0.0.0
      PORT: 3000
      DATABASE_URL: postgres://planloom@postgres/planloom
      PGPASSWORD: ${POSTGRES_PASSWORD:?Add POSTGRES_PASSWORD to .env}
    ports:
      # Each replica takes one of these.
      - 127.0.0.1:${PLANLOOM_PORTS:-3000}:3000
    depends_on:
      postgres:
        condition: service_healthy
    restart: unless-stopped
    stop_grace_period: 30s

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: planloom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, planloom]
      interval: 5s
    restart: unless-stopped

volumes:
  database:

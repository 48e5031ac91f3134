apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: "3"
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          imagePullPolicy: always
          resources: {limit: {}, request: {}}
          env:
            - {name: DB_PASSWORD, value: 12345}
---
apiVersion: v1
kind: Secret
metadata:
  name: login
bogus: 1
data:
  user: not base64
---
apiVersion: example.com/v1
kind: Widget
metadata:
  name: w

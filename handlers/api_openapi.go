package handlers

import (
	_ "embed"
	"net/http"

	"github.com/labstack/echo/v4"
	"sigs.k8s.io/yaml"
)

//go:embed openapi.yaml
var openAPI []byte

func describeAPI(c echo.Context) error {
	description, err := yaml.YAMLToJSON(openAPI)
	if err != nil {
		return err
	}
	return c.JSONBlob(http.StatusOK, description)
}

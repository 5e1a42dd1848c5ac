// Package jvm runs jobs on Spark, Hadoop MapReduce and Tez, through the Java bridge that it embeds.
package jvm

import (
	"context"
	"errors"

	"github.com/weir/weir/internal/engine"
)

// Spark opens a Spark application.
func Spark(context.Context, engine.Settings) (engine.Session, error) {
	return nil, errors.ErrUnsupported
}

// Hadoop opens a session whose jobs are MapReduce jobs.
func Hadoop(context.Context, engine.Settings) (engine.Session, error) {
	return nil, errors.ErrUnsupported
}

// Tez opens a Tez session.
func Tez(context.Context, engine.Settings) (engine.Session, error) { return nil, errors.ErrUnsupported }
